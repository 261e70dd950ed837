#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

void repeat_interleave(OpTranslation& op) {
  op.by_table(op.has_input("RepeatsTensor") ? "repeat_interleave_with_tensor_index" : "repeat_interleave");
}

// Unless `is_sorted`, the values keep the order in which they first appear. The PIR op always sorts them.
void unique(OpTranslation& op) {
  if (op.attribute("is_sorted", false).flag()) return op.by_table();
  const ir::Attribute dtype = dtype_from_code(op.attribute("dtype", DType::kInt64));
  const std::vector<ir::Value*> sorted =
      op.emit_all("unique", {op.input("X")},
                  {{"return_index", true}, {"return_inverse", true}, {"return_counts", true}, {"is_sorted", true}});
  const auto order_of = [&](ir::Value* keys) { return op.emit_all("argsort", {keys}).at(1); };
  const auto pick = [&](ir::Value* table, ir::Value* places) {
    return op.emit("gather", {table, places, op.number(0)});
  };
  const auto as_indices = [&](ir::Value* value) { return op.emit("cast", {value}, {{"dtype", dtype}}); };
  ir::Value* const order = order_of(sorted[1]);
  op.set_output("Out", {pick(sorted[0], order)});
  op.set_output("Index", {as_indices(pick(order_of(order), sorted[2]))});
  if (op.has_output("Count")) op.set_output("Count", {as_indices(pick(sorted[3], order))});
}

constexpr Irregular kOps[] = {
    {"repeat_interleave", repeat_interleave},
    {"unique", unique},
    {"unique_with_counts", unique},
};

}  // namespace

std::span<const Irregular> irregular_selection() { return kOps; }

}  // namespace pirogue::legacy
