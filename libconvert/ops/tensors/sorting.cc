#include "libconvert/ops/tensors/sorting.h"

#include <bit>

#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// `count` entries of the sorted axis from `start` on, and where they were. A 0-d tensor counts as one entry.
Results sorted_entries(const Call& op, bool descending, Dim start, std::optional<Dim> count) {
  const Value given = op.input("x");
  const Value x = given.rank() == 0 ? with_rank(given, 1) : given;
  const int64_t axis = checked_axis(op.integer("axis"), x.rank());
  Value order = make(ArgSort{axis, descending}, {x});
  if (count) {
    require(may_reach(min(start, *count), 0) && may_reach(x.dim(axis), start + *count),
            "k = {} is out of range for axis {} of {}", start + *count, axis, given.shape());
    order = slice(order, axis, start, *count);
  }
  if (given.rank() == 0) return {given, reshape(order, {})};
  return {take_along(x, order, axis), order};
}

// Any order will do if it need not be `sorted`.
Results topk(const Call& op) { return sorted_entries(op, op.flag("largest"), 0, op.dim("k")); }

Results kthvalue(const Call& op) {
  Results results = sorted_entries(op, false, Dim(op.integer("k")) - 1, 1);
  if (op.flag("keepdim") || op.input("x").rank() == 0) return results;
  for (Item& result : results) result = squeeze(result.values[0], op.integer("axis"));
  return results;
}

// Paddle puts NaN and both infinities after everything.
Value searchsorted(const Call& op) {
  Value sequence = op.input("sorted_sequence");
  Value values = op.input("values");
  const auto batch = [](Value x) { return Shape(x.shape().begin(), x.shape().end() - std::min<int64_t>(x.rank(), 1)); };
  require(sequence.rank() == 1 || may_equal(batch(sequence), batch(values)), "cannot search {} for {}",
          sequence.shape(), values.shape());
  if (sequence.dtype() != values.dtype()) {
    sequence = cast(sequence, DType::kFloat64);
    values = cast(values, DType::kFloat64);
  }
  const Value is_finite = apply(Fn::kEqual, {values - values, like(values, 0)});
  const Value length = reshape(dims_tensor(op.graph(), {sequence.dim(-1)}), {});
  return cast(where(is_finite, entries_before(sequence, values, op.flag("right")), length),
              op.flag("out_int32") ? DType::kInt32 : DType::kInt64);
}

constexpr Composite kOps[] = {
    {"argsort", [](const Call& op) { return sorted_entries(op, op.flag("descending"), 0, std::nullopt); }},
    {"topk", topk},
    {"kthvalue", kthvalue},
    {"searchsorted", searchsorted},
};

}  // namespace

// A binary search for all values at once.
Value entries_before(Value sequence, Value values, bool counts_equal) {
  if (!sequence.dim(-1).known()) return unknown(*values->graph, {DType::kInt64, values.shape()});
  const int64_t length = sequence.dim(-1).value();
  Value passed = broadcast(scalar(*values->graph, DType::kInt64, 0.0), values.shape());
  for (uint64_t step = std::bit_floor<uint64_t>(length); step > 0; step /= 2) {
    const Value next = clip(passed + static_cast<double>(step), 0, static_cast<double>(length));
    const Value entry = sequence.rank() == 1 ? gather(sequence, next - 1, 0) : take_along(sequence, next - 1, -1);
    passed = where(apply(counts_equal ? Fn::kLess : Fn::kLessEqual, {values, entry}), passed, next);
  }
  return passed;
}

Family sorting_ops() { return kOps; }

}  // namespace pirogue::core
