#include "libconvert/ops/layers/scale_tracking.h"

namespace pirogue::core {

Value largest_magnitude(Value x, int64_t axis) {
  Ints others;
  for (int64_t other = 0; other < x.rank(); ++other) {
    if (other != axis) others.push_back(other);
  }
  const Value largest = reduce(Reduction::kMax, apply(Fn::kAbs, {x}), others);
  return reshape(largest, {largest.count()});
}

MovingAverage moving_average(const Call& op, double rate) {
  const auto faded = [&](std::string_view name, Value addend) {
    const Value before = op.input(name);
    return reshape(op.scalar(name, before.dtype()) * rate + cast(addend, before.dtype()), before.shape());
  };
  const Value latest = largest_magnitude(op.input("x"), kWholeTensor);
  const Value state = faded("in_state", like(latest, 1));
  const Value accum = faded("in_accum", latest);
  return {reshape(accum / state, {1}), state, accum};
}

// The scale rises at once, and falls only when the entry that set it leaves the window.
MovingMaximum moving_maximum(const Call& op, Value window) {
  const int64_t size = op.integer("window_size");
  const DType dtype = op.input("in_scale").dtype();
  require(size > 0, "'window_size' cannot be {}", size);
  if (!window) window = broadcast(scalar(op.graph(), dtype, 0.0), {size});
  require(may_equal(window.shape(), {size}), "the window must hold {} scales, not {}", size, window.shape());
  const Value latest = cast(largest_magnitude(op.input("x"), kWholeTensor), dtype);
  const Value step = with_rank(op.scalar("iter", DType::kInt64), 1);
  const Value place = apply(Fn::kRemainder, {step, op.scalar("window_size", DType::kInt64)});
  const Value leaving = gather(window, place, 0);
  window = scatter(window, place, latest);
  const Value is_filled = less(iota(op.graph(), size), apply(Fn::kMaximum, {step, like(step, 1)}));
  const Value remaining = largest_magnitude(where(is_filled, window, like(window, 0)), kWholeTensor);
  const Value before = op.scalar("in_scale", dtype);
  const Value expires = less(apply(Fn::kAbs, {leaving - before}), like(before, 1e-6));
  return {where(less(before, latest), latest, where(expires, remaining, before)), window};
}

}  // namespace pirogue::core
