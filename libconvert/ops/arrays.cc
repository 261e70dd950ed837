// The one op on tensor arrays that computes; the interpreter runs the others.
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Results array_to_tensor(const Call& op) {
  if (!op.is_running()) {
    // Files declare the result more reliably than the entries.
    const ir::Type& declared = op.op().results.at(0)->type;
    if (!declared.is_tensor()) throw Unsupported("the type of its result must be declared");
    return {unknown(op.graph(), declared.tensor()), unknown(op.graph(), {DType::kInt32, {Dim()}})};
  }
  Values parts = op.list("x");
  require(!parts.empty(), "the tensor array is empty");
  const int64_t axis = op.integer("axis");
  Shape sizes;
  for (Value& part : parts) {
    const Value entry = std::exchange(part, op.flag("use_stack") ? unsqueeze(part, axis) : part);
    sizes.push_back(axis >= -entry.rank() && axis < entry.rank() ? entry.dim(axis) : 1);
  }
  return {concat(parts, axis), cast(dims_tensor(op.graph(), sizes), DType::kInt32)};
}

constexpr Composite kOps[] = {{"array_to_tensor", array_to_tensor}};

}  // namespace

Family array_ops() { return kOps; }

}  // namespace pirogue::core
