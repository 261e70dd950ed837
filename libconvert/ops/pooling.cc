#include "libconvert/ops/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// A window is a box, so its maximum and its average can be taken over the frames first and then over the depth.
template <size_t kAxes>
Value pool(const Call& op) {
  Value x = to_channels_last(op, op.input("x"), kAxes);
  const std::string_view type = op.text("pooling_type");
  require(type == "max" || type == "avg", "'{}' is not a pooling type", type);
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
    if (adaptive) return Sweep{{}, kernel[axis]};
    const Window window{kernel[axis], positive_sizes(op, "strides", kAxes)[axis], 1, 0};
    const Dim size = x.shape()[1 + axis];
    return sweep_of(window, size, padding_of(op, axis, kAxes, size, window), op.flag("ceil_mode"));
  };
  const auto plane = [&](Value image, const Sweep& down, const Sweep& across) {
    return make(Pool{pooling, adaptive, down.window, across.window, down.outputs, across.outputs}, {image});
  };
  x = on_frames(x, [&](Value frames) { return plane(frames, sweep(kAxes - 2), sweep(kAxes - 1)); });
  if (kAxes == 3) x = on_depth(x, [&](Value image) { return plane(image, sweep(0), {{}, image.dim(2)}); });
  return from_channels_last(op, x);
}

// The places that each output pools along an axis, as [taps, outputs]. A window that is cut short repeats a place.
Value pooled_places(const Call& op, size_t axis, size_t axes) {
  Graph& graph = op.graph();
  const Dim size = op.input("x").shape()[2 + axis];
  require(size != 0, "the image {} is empty", op.input("x").shape());
  if (op.flag("global_pooling")) {
    // Paddle takes the image's size as the kernel's, which to an adaptive pool is the number of outputs.
    return unsqueeze(iota(graph, size), op.flag("adaptive") ? 0 : 1);
  }
  const int64_t kernel = positive_sizes(op, "kernel_size", axes)[axis];
  if (op.flag("adaptive")) {
    const Value start = iota(graph, kernel) * as_real(size);
    const Value last = (start + (as_real(size) - 1)) / as_real(kernel);
    return apply(Fn::kMinimum, {start / as_real(kernel) + unsqueeze(iota(graph, ceil_div(size, kernel) + 1), 1), last});
  }
  const Ints paddings = op.ints("paddings");
  require(paddings.size() == axes, "'paddings' must be {} integers, not {}", axes, paddings);
  const Window window{kernel, positive_sizes(op, "strides", axes)[axis], 1, 0};
  const Sweep sweep = sweep_of(window, size, {paddings[axis], paddings[axis]}, op.flag("ceil_mode"));
  if (paddings[axis] >= kernel || !may_reach(size - 1, (sweep.outputs - 1) * window.stride - paddings[axis]))
    throw Unsupported("a window that lies wholly outside the image is not supported");
  return clip(sources_of(graph, sweep), 0, as_real(size) - 1);
}

// The index counts through one channel of one image, and is that of the first maximum.
template <size_t kAxes>
Results max_pool_with_index(const Call& op) {
  const Value x = op.input("x");
  require(x.rank() == kAxes + 2, "a batch of images has {} dimensions, but this is {}", kAxes + 2, x.type());
  Value places = scalar(op.graph(), DType::kInt64, int64_t{0});  // [taps..., outputs...]
  Shape result{x.dim(0), x.dim(1)};
  Ints taps;
  for (size_t axis = 0; axis < kAxes; ++axis) {
    const Value own = pooled_places(op, axis, kAxes);
    Shape shape(2 * kAxes, 1);
    shape[axis] = own.dim(0);
    shape[kAxes + axis] = own.dim(1);
    places = places * as_real(x.shape()[2 + axis]) + reshape(own, shape);
    result.push_back(own.dim(1));
    taps.push_back(static_cast<int64_t>(2 + axis));
  }
  const Value windows =
      gather(reshape(x, {x.dim(0), x.dim(1), element_count(std::span(x.shape()).subspan(2))}), places, 2);
  const Value largest = reduce(Reduction::kMax, windows, taps);
  places = cast(places, DType::kInt32);
  const Value first = reduce(Reduction::kMin, where(less(windows, largest), like(places, INT32_MAX), places), taps);
  return {reshape(largest, result), reshape(first, result)};
}

constexpr Composite kOps[] = {
    {"pool2d", pool<2>},
    {"pool3d", pool<3>},
    {"max_pool2d_with_index", max_pool_with_index<2>},
    {"max_pool3d_with_index", max_pool_with_index<3>},
};

}  // namespace

Family pooling_ops() { return kOps; }

}  // namespace pirogue::core
