#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/layers/layers.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

Value zeros(Value like_this, const Shape& shape) { return broadcast(reshape(like(like_this, 0), {}), shape); }

// Old files have no output size, and mean the least that pools to the input's.
Shape unpooled_sizes(const Call& op, size_t axes) {
  Shape sizes = op.dims("output_size");
  require(sizes.size() == axes, "'output_size' must be {} integers, not {}", axes, sizes);
  if (sizes != Shape(axes, 0)) return sizes;
  const Ints paddings = op.ints(axes == 2 ? "padding" : "paddings");
  require(paddings.size() == axes, "the paddings must be {} integers, not {}", axes, paddings);
  for (size_t axis = 0; axis < axes; ++axis) {
    sizes[axis] = (op.input("x").shape()[2 + axis] - 1) * positive_sizes(op, "strides", axes)[axis] -
                  Dim(paddings[axis]) * 2 + positive_sizes(op, "ksize", axes)[axis];
  }
  return sizes;
}

// Each index counts through one channel of one image.
template <size_t kAxes>
Value unpool(const Call& op) {
  if (op.channels_last()) throw Unsupported("unpooling with the channels last is not supported");
  const Value x = op.input("x");
  const Value indices = op.input("indices");
  require(x.rank() == kAxes + 2 && may_equal(x.shape(), indices.shape()), "cannot unpool {} with the indices {}",
          x.shape(), indices.shape());
  Shape shape = unpooled_sizes(op, kAxes);
  for (const Dim size : shape) require(may_reach(size, 1), "an image cannot have the sizes {}", shape);
  const Dim pixels = element_count(shape);
  shape.insert(shape.begin(), {x.dim(0), x.dim(1)});
  const Value starts = unsqueeze(iota(op.graph(), x.dim(0) * x.dim(1)), 1) * as_real(pixels);
  const Value places = starts + checked_index(merge_leading(as_rows(indices, 2), 2), pixels);
  return reshape(scatter(zeros(x, {element_count(shape)}), as_rows(places, 0), as_rows(x, 0)), shape);
}

// Adds each column of [batch, channels * taps, windows] to its window. The taps that fall into the padding land in a
// border of one pixel, which is cut off.
Value fold_reals(const Call& op, Value x) {
  const auto [n, rows, windows] = x.dims<3>();
  const Ints sizes = positive_sizes(op, "output_sizes", 2);
  const Ints paddings = op.ints("paddings");  // top, left, bottom, right
  require(paddings.size() == 4, "'paddings' must be 4 integers, not {}", paddings);
  const auto sources = [&](size_t axis) {
    const Window window{positive_sizes(op, "kernel_sizes", 2)[axis], positive_sizes(op, "strides", 2)[axis],
                        positive_sizes(op, "dilations", 2)[axis], 0};
    const Sweep sweep = sweep_of(window, sizes[axis], {paddings[axis], paddings[2 + axis]});
    return clip(sources_of(op.graph(), sweep) + 1, 0, as_real(sizes[axis] + 1));
  };
  const Value down = unsqueeze(unsqueeze(sources(0), 1), 3);
  const Value places = down * as_real(sizes[1] + 2) + unsqueeze(sources(1), 1);  // [taps..., windows...]
  const Dim taps = places.dim(0) * places.dim(1);
  const Dim channels = rows / taps;
  require(may_equal(channels * taps, rows) && may_equal(places.count(), taps * windows),
          "{} does not hold {} windows of {} taps", x.shape(), places.count() / taps, taps);
  const Value updates = swap_axes(reshape(x, {n * channels, places.count()}), 0, 1);
  const Value sums = scatter(zeros(x, {Dim(sizes[0] + 2) * (sizes[1] + 2), n * channels}), as_rows(places, 0), updates,
                             Reduction::kSum);
  const Value image = reshape(swap_axes(sums, 0, 1), {n, channels, sizes[0] + 2, sizes[1] + 2});
  return slice(slice(image, 2, 1, sizes[0]), 3, 1, sizes[1]);
}

// Real and imaginary parts fold as images of their own.
Value fold(const Call& op) {
  const Value x = op.input("x");
  if (!is_complex(x.dtype())) return fold_reals(op, x);
  const auto [n, rows, windows] = x.dims<3>();
  const DType real = x.dtype() == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
  const Value parts = channels_to_front(make(Bitcast{real, {n, rows, windows, 2}}, {x}));
  const Value images = fold_reals(op, merge_leading(parts, 2));
  const auto [twice_n, channels, height, width] = images.dims<4>();
  return make(Bitcast{x.dtype(), {n, channels, height, width}},
              {channels_to_back(reshape(images, {n, 2, channels, height, width}))});
}

constexpr Composite kOps[] = {
    {"unpool", unpool<2>},
    {"unpool3d", unpool<3>},
    {"fold", fold},
};

}  // namespace

Family unpooling_ops() { return kOps; }

}  // namespace pirogue::core
