#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"
#include "libconvert/ops/tensors/selection.h"

namespace pirogue::core {
namespace {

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

// An operand's integers as one int64 vector, if only the running program knows them, as it does a loop's counter. To
// work with them in the graph lets one compilation serve every value.
Value varying_ints(const Call& op, std::string_view name) {
  Values parts = op.list(name);
  if (!op.is_running() || std::ranges::all_of(parts, [](Value part) { return part->is_constant; })) return {};
  for (Value& part : parts) part = cast(flattened(part), DType::kInt64);
  return concat(parts, 0);
}

Value crop_at_run_time(const Call& op, Value x, const Shape& shape, Value offsets) {
  require(std::ssize(shape) == x.rank() && offsets.count() == x.rank(), "cannot crop {} to {} at {} offsets", x.shape(),
          shape, offsets.count());
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const Value offset = slice(offsets, 0, axis, 1);
    const Dim size = shape[axis] == -1 ? x.dim(axis) - op.sizes_in(offset)[0] : shape[axis];
    require(may_reach(size, 0) && may_reach(x.dim(axis), size), "cannot crop axis {} of {} to a size of {}", axis,
            op.input("x").shape(), size);
    x = gather(x, iota(op.graph(), size) + offset, axis);
  }
  return x;
}

// A size of -1 takes the rest of its axis.
Value crop(const Call& op) {
  Value x = op.input("x");
  const Shape shape = op.dims("shape");
  if (const Value varying = varying_ints(op, "offsets")) return crop_at_run_time(op, x, shape, varying);
  const Shape offsets = op.dims("offsets");
  require(std::ssize(shape) == x.rank() && std::ssize(offsets) == x.rank(), "cannot crop {} to {} at {}", x.shape(),
          shape, offsets);
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const Dim size = shape[axis] == -1 ? x.dim(axis) - offsets[axis] : shape[axis];
    require(may_reach(size, 0), "cannot crop {} to {} at {}", op.input("x").shape(), shape, offsets);
    x = slice(x, axis, offsets[axis], size);
  }
  return x;
}

Value roll_axis(Value x, int64_t axis, Dim shift) {
  const Dim size = x.dim(axis);
  if (!size.known() || !shift.known()) return unknown(*x->graph, x.type());
  const int64_t moved = size == 0 ? 0 : pirogue::scalar::remainder(shift.value(), size.value());
  return moved == 0 ? x : concat({slice(x, axis, size - moved, moved), slice(x, axis, 0, size - moved)}, axis);
}

Value roll_axis_at_run_time(Value x, int64_t axis, Value shift) {
  if (x.dim(axis) == 0) return x;
  const Value size = dims_tensor(*x->graph, {x.dim(axis)});
  const auto wrapped = [&](Value places) { return apply(Fn::kRemainder, {places, size}); };
  return gather(x, wrapped(iota(*x->graph, x.dim(axis)) - wrapped(shift)), axis);
}

Value roll_axes(const Call& op, Value x, const Ints& axes) {
  const Value varying = varying_ints(op, "shifts");
  const Shape shifts = varying ? Shape() : op.dims("shifts");
  const Dim count = varying ? varying.count() : Dim(std::ssize(shifts));
  require(count == std::ssize(axes), "the axes {} need as many shifts, not {}", axes, count);
  for (int64_t i = 0; i < std::ssize(axes); ++i)
    x = varying ? roll_axis_at_run_time(x, axes[i], slice(varying, 0, i, 1)) : roll_axis(x, axes[i], shifts[i]);
  return x;
}

// With no axes, the elements roll as one vector.
Value roll(const Call& op) {
  const Value x = op.input("x");
  const Ints axes = op.ints("axis");
  return axes.empty() ? reshape(roll_axes(op, flattened(x), {0}), x.shape()) : roll_axes(op, x, axes);
}

// The batch holds clips of `seg_num` frames. Some channels come from the frame before, and as many from the one after.
Value temporal_shift(const Call& op) {
  const Value x = op.input("x");
  const auto [batch, a, b, c] = x.dims<4>();
  const int64_t frames = op.integer("seg_num");
  require(frames > 0 && may_equal(batch / frames * frames, batch), "{} frames do not make clips of {}", batch, frames);
  const auto ratio = static_cast<float>(op.real("shift_ratio"));
  require(ratio >= 0 && ratio <= 0.5F, "'shift_ratio' must be from 0 to 0.5, not {}", ratio);
  const Value clips = reshape(x, {batch / frames, frames, a, b, c});
  const int64_t axis = op.channels_last() ? 4 : 2;
  if (!clips.dim(axis).known()) return unknown(op.graph(), x.type());
  const auto channels = static_cast<float>(clips.dim(axis).value());
  const auto late = static_cast<int64_t>(channels * ratio);
  const auto moved = static_cast<int64_t>(channels * 2 * ratio);
  const Values parts{pad(slice(clips, axis, 0, late), 1, 1, -1, like(x, 0)),
                     pad(slice(clips, axis, late, moved - late), 1, -1, 1, like(x, 0)),
                     slice(clips, axis, moved, clips.dim(axis) - moved)};
  return reshape(concat(parts, axis), x.shape());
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
    {"reverse", flip_op},
    {"crop", crop},
    {"roll", roll},
    {"temporal_shift", temporal_shift},
};

}  // namespace

Family cutting_ops() { return kOps; }

}  // namespace pirogue::core
