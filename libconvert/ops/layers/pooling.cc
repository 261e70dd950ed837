#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/layers/layers.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

std::string_view pooling_type(const Call& op) {
  const std::string_view type = op.text("pooling_type");
  require(type == "max" || type == "avg", "'{}' is not a pooling type", type);
  return type;
}

Sweep pooling_sweep(const Call& op, Value x, size_t axis, size_t axes) {
  const Window window{positive_sizes(op, "kernel_size", axes)[axis], positive_sizes(op, "strides", axes)[axis], 1, 0};
  const Dim size = x.shape()[1 + axis];
  return sweep_of(window, size, padding_of(op, axis, axes, size, window), op.flag("ceil_mode"));
}

// A window is a box, so its maximum and its average can be taken over the frames first and then over the depth.
template <size_t kAxes>
Value pool_by(const Call& op, std::string_view type) {
  Value x = to_channels_last(op, op.input("x"), kAxes);
  const bool adaptive = op.flag("adaptive");
  const Ints kernel = op.flag("global_pooling") ? Ints{} : positive_sizes(op, "kernel_size", kAxes);
  if (kernel.empty() || (adaptive && kernel == Ints(kAxes, 1))) {
    const Ints axes = kAxes == 2 ? Ints{1, 2} : Ints{1, 2, 3};
    return from_channels_last(op, type == "max" ? reduce(Reduction::kMax, x, axes) : mean(x, axes));
  }

  const Pooling pooling = type == "max"                      ? Pooling::kMax
                          : adaptive || op.flag("exclusive") ? Pooling::kAverage
                                                             : Pooling::kAverageWithPadding;
  const auto sweep = [&](size_t axis) {
    return adaptive ? Sweep{{}, kernel[axis]} : pooling_sweep(op, x, axis, kAxes);
  };
  const auto plane = [&](Value image, const Sweep& down, const Sweep& across) {
    return make(Pool{pooling, adaptive, down.window, across.window, down.outputs, across.outputs}, {image});
  };
  x = on_frames(x, [&](Value frames) { return plane(frames, sweep(kAxes - 2), sweep(kAxes - 1)); });
  if (kAxes == 3) x = on_depth(x, [&](Value image) { return plane(image, sweep(0), {{}, image.dim(2)}); });
  return from_channels_last(op, x);
}

// The sum over a window is its size times its mean, once the padding and the overhang are spelled out as zeros. Paddle
// takes the powers without first dropping the signs.
Value lp_pool(const Call& op) {
  const double order = op.real("norm_type");
  require(order != 0, "'norm_type' cannot be 0");
  if (order == HUGE_VAL) return pool_by<2>(op, "max");
  if (op.flag("adaptive") || op.flag("global_pooling"))
    throw Unsupported("adaptive and global power pooling are not supported");
  const auto power = [](Value base, double exponent) { return apply(Fn::kPower, {base, like(base, exponent)}); };
  Value x = power(at_least_float32(to_channels_last(op, op.input("x"))), order);
  std::array sweeps{pooling_sweep(op, x, 0, 2), pooling_sweep(op, x, 1, 2)};
  for (const int64_t axis : {1, 2}) {
    auto& [window, outputs] = sweeps[axis - 1];
    const int64_t before = std::exchange(window.pad, 0);
    x = pad(x, axis, before, max((outputs - 1) * window.stride + window.kernel - before - x.dim(axis), 0), like(x, 0));
  }
  const auto& [down, across] = sweeps;
  x = make(Pool{Pooling::kAverage, false, down.window, across.window, down.outputs, across.outputs}, {x});
  x = power(x * as_real(down.window.kernel * across.window.kernel), 1 / order);
  return from_channels_last(op, cast(x, op.input("x").dtype()));
}

// Pools the image into 1, 2, 4, ... bins a side, and joins all of them in one row.
Value spatial_pyramid(const Call& op) {
  const Value x = op.input("x");
  const auto [n, channels, height, width] = x.dims<4>();
  const int64_t levels = op.integer("pyramid_height");
  require(levels > 0 && levels < 32 && may_reach(min(height, width), int64_t{1} << (levels - 1)),
          "a pyramid of {} levels does not fit the images {}", levels, x.shape());
  const Pooling pooling = pooling_type(op) == "max" ? Pooling::kMax : Pooling::kAverage;
  Values rows;
  for (int64_t level = 0; level < levels; ++level) {
    const int64_t bins = int64_t{1} << level;
    const auto window = [&](Dim side) {
      const int64_t size = side.value_or(bins);
      const int64_t kernel = ceil_div(size, bins);
      return Window{kernel, kernel, 1, (kernel * bins - size + 1) / 2};
    };
    const Value pooled = make(Pool{pooling, false, window(height), window(width), bins, bins}, {channels_to_back(x)});
    rows.push_back(as_rows(channels_to_front(pooled), 1));
  }
  return concat(rows, 1);
}

constexpr Composite kOps[] = {
    {"pool2d", [](const Call& op) { return pool_by<2>(op, pooling_type(op)); }},
    {"pool3d", [](const Call& op) { return pool_by<3>(op, pooling_type(op)); }},
    {"lp_pool2d", lp_pool},
    {"legacy.spp", spatial_pyramid},
};

}  // namespace

Family pooling_ops() { return kOps; }

}  // namespace pirogue::core
