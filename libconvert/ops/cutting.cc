#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// As Python's x[start:end:step] along one axis.
Value slice_range(Value x, int64_t axis, Dim start, Dim end, Dim step) {
  require(step != 0, "the step along axis {} is 0", axis);
  const Dim size = x.dim(axis);
  if (!size.known() || !start.known() || !end.known() || !step.known()) return slice(x, axis, {}, {});
  const int64_t stride = std::clamp(step.value(), -size.value() - 1, size.value() + 1);
  const auto bound = [&](Dim index) {
    const int64_t place = index.value() < 0 ? index.value() + size.value() : index.value();
    return stride > 0 ? std::clamp<int64_t>(place, 0, size.value()) : std::clamp<int64_t>(place, -1, size.value() - 1);
  };
  const int64_t distance = stride > 0 ? bound(end) - bound(start) : bound(start) - bound(end);
  return slice(x, axis, bound(start), std::max<int64_t>(ceil_div(distance, std::abs(stride)), 0), stride);
}

Value slice_axes(const Call& op, Value x, const Shape& steps, const Ints& dropped) {
  const Ints axes = op.ints("axes");
  const Shape starts = op.dims("starts");
  Shape ends = op.dims("ends");
  require(starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
          "the axes {} need as many starts, ends and steps, not {}, {} and {}", axes, starts, ends, steps);
  for (size_t i = 0; i < axes.size(); ++i) {
    // x[-1] with a tensor as the index is saved as x[-1:0].
    if (starts[i] == -1 && ends[i] == 0 && std::ranges::count(dropped, axes[i]) > 0) ends[i] = INT64_MAX;
    x = slice_range(x, axes[i], starts[i], ends[i], steps[i]);
  }
  return x;
}

Value slice_op(const Call& op) {
  Ints dropped = op.ints("decrease_axis");
  Value x = slice_axes(op, op.input("input"), Shape(op.ints("axes").size(), 1), dropped);
  for (int64_t& axis : dropped) axis = checked_axis(axis, x.rank());
  std::ranges::sort(dropped, std::greater());
  for (const int64_t axis : dropped) x = squeeze(x, axis);
  return x;
}

Value flip_op(const Call& op) {
  Value x = op.input("x");
  for (const int64_t axis : op.ints("axis")) x = flip(x, axis);
  return x;
}

Value stack(const Call& op) {
  Values parts = op.list("x");
  for (Value& part : parts) part = unsqueeze(part, op.integer("axis"));
  return concat(parts, op.integer("axis"));
}

Results split_into(Value x, int64_t axis, const Shape& sizes) {
  Values parts;
  Dim start = 0;
  for (const Dim size : sizes) {
    parts.push_back(slice(x, axis, start, size));
    start = start + size;
  }
  require(may_equal(start, x.dim(axis)), "the sections {} do not add up to axis {} of {}", sizes, axis, x.shape());
  return {Item::list(parts)};
}

// One section may be -1, for what is left.
Results split(const Call& op) {
  const Value x = op.input("x");
  const int64_t axis = op.integer("axis");
  Shape sizes = op.dims("sections");
  if (auto* const rest = std::ranges::find(sizes, Dim(-1)); rest != sizes.end()) {
    Dim left = x.dim(axis) - 1;
    for (const Dim size : sizes) left = left - size;
    *rest = left;
  }
  return split_into(x, axis, sizes);
}

Results split_evenly(Value x, int64_t axis, int64_t count) {
  constexpr int64_t kMostParts = 1 << 20;
  require(count > 0 && count <= kMostParts, "cannot split into {} parts", count);
  return split_into(x, axis, Shape(count, x.dim(axis) / count));
}

Results unbind(Value x, int64_t axis) {
  if (x.dim(axis) == 0) return {Item::list({})};
  Results results = split_evenly(x, axis, x.dim(axis).value());
  for (Value& part : results[0].values) part = squeeze(part, axis);
  return results;
}

Value pad_op(const Call& op) {
  Value x = op.input("x");
  const Ints paddings = op.ints("paddings");
  require(std::ssize(paddings) == 2 * x.rank(), "{} needs {} paddings, not {}", x.shape(), 2 * x.rank(), paddings);
  const Value filler = op.scalar("pad_value", x.dtype());
  for (int64_t axis = 0; axis < x.rank(); ++axis) x = pad(x, axis, paddings[2 * axis], paddings[2 * axis + 1], filler);
  return x;
}

Value pad_from_inside(Value x, int64_t axis, Dim before, Dim after, std::string_view mode) {
  const Dim size = x.dim(axis);
  if (mode == "reflect") {
    return concat({slice(x, axis, before, before, -1), x, slice(x, axis, size - 2, after, -1)}, axis);
  }
  const Value places = iota(*x->graph, before + size + after) - static_cast<double>(before.value_or(0));
  const auto length = static_cast<double>(size.value_or(1));
  if (mode == "replicate") return gather(x, clip(places, 0, length - 1), axis);
  require(mode == "circular", "'{}' is not a padding mode", mode);
  return gather(x, apply(Fn::kRemainder, {places, like(places, length)}), axis);
}

// The paddings run from the last spatial axis to the first.
Value pad3d(const Call& op) {
  Value x = op.input("x");
  const Shape paddings = op.dims("paddings");
  require(x.rank() == 5 && paddings.size() == 6, "5 dimensions and 6 paddings are needed, not {} and {}", x.shape(),
          paddings);
  for (int64_t i = 0; i < 3; ++i) {
    const int64_t axis = (op.channels_last() ? 3 : 4) - i;
    const Dim before = paddings[2 * i];
    const Dim after = paddings[2 * i + 1];
    if (before == 0 && after == 0) continue;
    x = op.text("mode") == "constant" ? pad(x, axis, before, after, op.scalar("pad_value", x.dtype()))
                                      : pad_from_inside(x, axis, before, after, op.text("mode"));
  }
  return x;
}

constexpr Composite kOps[] = {
    {"slice", slice_op},
    {"strided_slice", [](const Call& op) { return slice_axes(op, op.input("x"), op.dims("strides"), {}); }},
    {"flip", flip_op},
    {"concat", [](const Call& op) { return concat(op.list("x"), op.integer("axis")); }},
    {"stack", stack},
    {"split", split},
    {"split_with_num",
     [](const Call& op) { return split_evenly(op.input("x"), op.integer("axis"), op.integer("num")); }},
    {"unbind", [](const Call& op) { return unbind(op.input("input"), op.integer("axis")); }},
    {"unstack", [](const Call& op) { return unbind(op.input("x"), op.integer("axis")); }},
    {"pad", pad_op},
    {"pad3d", pad3d},
};

}  // namespace

Family cutting_ops() { return kOps; }

}  // namespace pirogue::core
