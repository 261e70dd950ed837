// Pooling over boxes that are given as data.
#include "libconvert/ops/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// The image that each box is in. Boxes come image by image.
Value images_of_boxes(const Call& op, Dim boxes) {
  const Dim images = op.input("x").dim(0);
  const Value counts = op.optional_input("boxes_num");
  if (!counts) {
    if (!may_equal(images, 1)) throw Unsupported("boxes in several images are not supported without 'boxes_num'");
    return scalar(op.graph(), DType::kInt64, int64_t{0});
  }
  require(may_equal(counts.shape(), {images}), "'boxes_num' must have the shape [{}], not {}", images, counts.shape());
  const Value ends = make(Scan{Reduction::kSum, 0}, {cast(counts, DType::kInt64)});
  const Value passed = apply(Fn::kLessEqual, {ends, unsqueeze(iota(op.graph(), boxes), 1)});
  return reduce(Reduction::kSum, cast(passed, DType::kInt64), {1});
}

Value at_least(Value x, double least) { return apply(Fn::kLarger, {x, like(x, least)}); }
Value drops(Value x) { return slice(x, -1, 0, x.dim(-1) - 1) - slice(x, -1, 1, x.dim(-1) - 1); }

// What each pixel along an axis adds to each bin, as [boxes, bins, pixels]. A bin averages evenly spaced samples whose
// number may depend on the box, so they are summed in closed form. The edge pixels reach one pixel further out.
Value bin_weights(const Call& op, int64_t axis) {
  const Dim pixels = op.input("x").dim(2 + axis);
  const int64_t bins = positive_sizes(op, axis == 0 ? "pooled_height" : "pooled_width", 1)[0];
  const int64_t ratio = op.integer("sampling_ratio");
  const bool aligned = op.flag("aligned");
  const auto wide = [](Value x) { return cast(x, DType::kFloat64); };
  const Value corners = unsqueeze(op.input("boxes") * op.real("spatial_scale") - (aligned ? 0.5 : 0), -1);
  const Value start = slice(corners, 1, 1 - axis, 1);
  const Value length = slice(corners, 1, 3 - axis, 1) - start;
  const Value bin = wide((aligned ? length : at_least(length, 1)) / as_real(bins));
  const Value samples = ratio > 0 ? like(bin, as_real(ratio)) : at_least(apply(Fn::kCeil, {bin}), 0);
  const Value divisor = at_least(samples, 1);
  const Value gap = at_least(apply(Fn::kAbs, {bin}) / divisor, 1e-30);
  const Value centre = wide(start) + bin * (along(wide(iota(op.graph(), bins)), 1, 3) + 0.5);
  const Value first = centre - gap * (samples - 1) / 2;

  const auto samples_before = [&](Value position) {
    return apply(Fn::kSmaller, {at_least(apply(Fn::kCeil, {(position - first) / gap}), 0), samples});
  };
  const Value begin = samples_before(like(first, -1));
  const Value end = samples_before(like(first, as_real(pixels) + 1e-9));
  // How far the samples past each pixel lie beyond it, in all. Linear weights are the second differences of that.
  const Value pixel = wide(iota(op.graph(), pixels));
  const Value next = samples_before(pixel);
  const Value excess = (end - next) * (first - pixel + gap * (next + end - 1) / 2);
  const Value from_here_on = pad(concat({end - begin, drops(excess)}, -1), -1, 0, 1, like(excess, 0));
  return cast(drops(from_here_on) / divisor, op.input("x").dtype());
}

Value roi_align(const Call& op) {
  const Value x = op.input("x");
  const auto [n, channels, height, width] = x.dims<4>();
  require(is_float(x.dtype()) && height != 0 && width != 0, "cannot pool regions of {}", x.type());
  require(may_equal(op.input("boxes").shape(), {{}, 4}), "boxes are rows of 4 numbers, not {}",
          op.input("boxes").shape());
  const Dim boxes = op.input("boxes").dim(0);
  const Value own_image =
      apply(Fn::kEqual, {along(images_of_boxes(op, boxes), 0, 4), along(iota(op.graph(), n), 2, 4)});
  const Value down = unsqueeze(bin_weights(op, 0), 2) * cast(own_image, x.dtype());
  const Dim bins = down.dim(1);
  const Value strips =
      matmul(reshape(down, {boxes * bins, n * height}), reshape(channels_to_back(x), {n * height, width * channels}));
  return channels_to_front(matmul(unsqueeze(bin_weights(op, 1), 1), reshape(strips, {boxes, bins, width, channels})));
}

constexpr Composite kOps[] = {
    {"roi_align", roi_align},
};

}  // namespace

Family region_ops() { return kOps; }

}  // namespace pirogue::core
