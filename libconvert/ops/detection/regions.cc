// Pooling over boxes that are given as data.
#include <cfloat>

#include "libconvert/ops/detection/candidates.h"
#include "libconvert/ops/detection/detection.h"
#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// The image that each box is in.
Value images_of_boxes(const Call& op) {
  const auto [n, channels, height, width] = op.input("x").dims<4>();
  require(height != 0 && width != 0, "cannot pool regions of {}", op.input("x").type());
  shaped_input(op, "boxes", {Dim(), 4});
  return images_of_rows(op, op.optional_input("boxes_num"), "boxes", n);
}

int64_t bins_along(const Call& op, int64_t axis) {
  return positive_sizes(op, axis == 0 ? "pooled_height" : "pooled_width", 1)[0];
}

// From weights as [boxes, bins, rows] to [boxes, bins, images, rows], with 0 for all but a box's own image.
Value in_own_image(const Call& op, Value images, Value weights) {
  const Value x = op.input("x");
  require(is_float(x.dtype()), "cannot average regions of {}", x.type());
  const Value is_own = apply(Fn::kEqual, {along(images, 0, 4), along(iota(op.graph(), x.dim(0)), 2, 4)});
  return unsqueeze(weights, 2) * cast(is_own, x.dtype());
}

Value drops(Value x) { return slice(x, -1, 0, x.dim(-1) - 1) - slice(x, -1, 1, x.dim(-1) - 1); }

// What each pixel along an axis adds to each bin, as [boxes, bins, pixels]. A bin averages evenly spaced samples whose
// number may depend on the box, so they are summed in closed form. The edge pixels reach one pixel further out.
Value bin_weights(const Call& op, int64_t axis) {
  const Dim pixels = op.input("x").dim(2 + axis);
  const int64_t bins = bins_along(op, axis);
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
  const Value images = images_of_boxes(op);
  const Dim boxes = images.dim(0);
  const Value down = in_own_image(op, images, bin_weights(op, 0));
  const Dim bins = down.dim(1);
  const Value strips =
      matmul(reshape(down, {boxes * bins, n * height}), reshape(channels_to_back(x), {n * height, width * channels}));
  return channels_to_front(matmul(unsqueeze(bin_weights(op, 1), 1), reshape(strips, {boxes, bins, width, channels})));
}

// The same for bins that average all the pixels that they touch.
Value even_weights(const Call& op, int64_t axis) {
  const Value corners = unsqueeze(apply(Fn::kRoundAway, {op.input("boxes")}), -1);
  const Value start = slice(corners, 1, 1 - axis, 1) * op.real("spatial_scale");
  const Value end = (slice(corners, 1, 3 - axis, 1) + 1) * op.real("spatial_scale");
  const int64_t bins = bins_along(op, axis);
  const auto counting = [&](Dim count) { return cast(iota(op.graph(), count), start.dtype()); };
  const Value edges = along(counting(bins + 1), 1, 3) * (at_least(end - start, 0.1) / as_real(bins)) + start;
  const Value pixel = counting(op.input("x").dim(2 + axis));
  const Value touches =
      apply(Fn::kAnd, {less(slice(edges, 1, 0, bins), pixel + 1), less(pixel, slice(edges, 1, 1, bins))});
  const Value weights = cast(touches, op.input("x").dtype());
  return weights / at_least(reduce(Reduction::kSum, weights, {-1}), 1);
}

// Each bin reads channels of its own.
Value psroi_pool(const Call& op) {
  const auto [n, channels, height, width] = op.input("x").dims<4>();
  const Dim outputs = positive_sizes(op, "output_channels", 1)[0];
  const Dim rows = bins_along(op, 0);
  const Dim columns = bins_along(op, 1);
  require(may_equal(channels, outputs * rows * columns), "{} channels are not {} for each of {} x {} bins", channels,
          outputs, rows, columns);
  const Value images = images_of_boxes(op);
  const Dim boxes = images.dim(0);
  const Value down = swap_axes(reshape(in_own_image(op, images, even_weights(op, 0)), {boxes, rows, n * height}), 0, 1);
  const Value x = transpose(reshape(op.input("x"), {n, outputs, rows, columns, height, width}), {2, 0, 4, 3, 5, 1});
  const Value strips = matmul(down, reshape(x, {rows, n * height, columns * width * outputs}));
  const Value bins = matmul(unsqueeze(even_weights(op, 1), 2), reshape(strips, {rows, boxes, columns, width, outputs}));
  return transpose(squeeze(bins, 3), {1, 3, 0, 2});
}

// The pixels [begin, end) of one of the bins between a first and a last pixel. Paddle does this in float32.
std::pair<int64_t, int64_t> bin_range(double first, double last, int64_t bin, int64_t bins, int64_t pixels) {
  require(std::abs(first) <= INT32_MAX && std::abs(last) <= INT32_MAX, "a box cannot reach from {} to {}", first, last);
  const float size = static_cast<float>(std::max(last - first + 1, 1.0)) / static_cast<float>(bins);
  const auto inside = [&](float place) { return std::clamp<int64_t>(static_cast<int64_t>(first + place), 0, pixels); };
  return {inside(std::floor(static_cast<float>(bin) * size)), inside(std::ceil(static_cast<float>(bin + 1) * size))};
}

// From features, corners in whole pixels and images to the place in its plane of each bin's first largest value. That
// of an empty bin is -1.
Tensor find_largest(const Tensors& inputs, const TensorType& type) {
  Tensor found(type);
  auto* place = reinterpret_cast<int64_t*>(found.data());
  const std::vector<double> x = inputs[0].elements<double>();
  const std::vector<double> corners = inputs[1].elements<double>();
  const std::vector<int64_t> images = inputs[2].elements<int64_t>();
  const Ints sizes = known_sizes(inputs[0].shape());
  const Ints bins = known_sizes(type.shape);
  for (int64_t box = 0; box < bins[0]; ++box) {
    for (int64_t bin = 0; bin < bins[2] * bins[3]; ++bin) {
      const auto [top, bottom] =
          bin_range(corners[4 * box + 1], corners[4 * box + 3], bin / bins[3], bins[2], sizes[2]);
      const auto [left, right] = bin_range(corners[4 * box], corners[4 * box + 2], bin % bins[3], bins[3], sizes[3]);
      for (int64_t channel = 0; channel < sizes[1]; ++channel) {
        const double* plane = &x[(images[box] * sizes[1] + channel) * sizes[2] * sizes[3]];
        int64_t best = -1;
        for (int64_t row = top; row < bottom; ++row) {
          for (int64_t pixel = row * sizes[3] + left; pixel < row * sizes[3] + right; ++pixel) {
            if (best < 0 || plane[pixel] > plane[best] || std::isnan(plane[best])) best = pixel;
          }
        }
        place[(box * sizes[1] + channel) * bins[2] * bins[3] + bin] = best;
      }
    }
  }
  return found;
}

// An empty bin gives 0, and one with only NaN or -inf the lowest finite number.
Results roi_pool(const Call& op) {
  const Value x = op.input("x");
  const auto [n, channels, height, width] = x.dims<4>();
  const double lowest = x.dtype() == DType::kInt32                       ? -INT32_MAX
                        : checked_precision(x.type()) == DType::kFloat32 ? -FLT_MAX
                                                                         : -DBL_MAX;
  const Value images = images_of_boxes(op);
  const Value boxes = cast(op.input("boxes"), is_float(x.dtype()) ? x.dtype() : DType::kFloat32);
  const Value corners = apply(Fn::kRoundAway, {boxes * op.real("spatial_scale")});
  const TensorType type{DType::kInt64, {boxes.dim(0), channels, bins_along(op, 0), bins_along(op, 1)}};
  const Value found = op.on_host({x, corners, images}, {type},
                                 [type](const Tensors& inputs) -> Tensors { return {find_largest(inputs, type)}; })[0];
  const Value plane = along(images, 0, 4) * as_real(channels) + along(iota(op.graph(), channels), 1, 4);
  const Value values = gather(merge_leading(x, 4), plane * as_real(height * width) + at_least(found, 0), 0);
  return {where(less(found, like(found, 0)), like(x, 0), at_least(values, lowest)),
          where(less(like(x, lowest), values), found, like(found, -1))};
}

constexpr Composite kOps[] = {
    {"roi_align", roi_align},
    {"psroi_pool", psroi_pool},
    {"roi_pool", roi_pool},
};

}  // namespace

Family region_ops() { return kOps; }

}  // namespace pirogue::core
