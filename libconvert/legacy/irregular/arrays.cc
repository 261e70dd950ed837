// Ops that take a tensor array as well as a tensor.
#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

void assign(OpTranslation& op) { op.by_table(op.input("X")->type.is_array() ? "assign_array" : "assign"); }

void slice(OpTranslation& op) {
  if (!op.input("Input")->type.is_array()) return op.by_table();
  if (op.declared_output("Out").is_array()) return op.by_table("slice_array");
  for (const char* slot : {"EndsTensor", "EndsTensorList"}) op.take_input(slot);
  op.by_table("slice_array_dense");
}

constexpr Irregular kOps[] = {{"assign", assign}, {"slice", slice}};

}  // namespace

std::span<const Irregular> irregular_arrays() { return kOps; }

}  // namespace pirogue::legacy
