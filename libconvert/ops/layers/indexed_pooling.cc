// Max pooling that also tells where each maximum lies.
#include <cfloat>

#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/random.h"

namespace pirogue::core {
namespace {

// The first and the last place that each output pools along an axis. They may lie outside the image.
struct Spans {
  Value first;
  Value last;
  Dim longest;
};

Spans regular_spans(const Call& op, Dim size, size_t axis, size_t axes) {
  Graph& graph = op.graph();
  const auto of_length = [](Value first, Dim length) { return Spans{first, first + (as_real(length) - 1), length}; };
  if (op.flag("global_pooling")) {
    // Paddle takes the image's size as the kernel's, which to an adaptive pool is the number of outputs.
    return op.flag("adaptive") ? of_length(iota(graph, size), 1) : of_length(iota(graph, 1), size);
  }
  const int64_t kernel = positive_sizes(op, "kernel_size", axes)[axis];
  if (op.flag("adaptive")) {
    const Value start = iota(graph, kernel) * as_real(size);
    return {start / as_real(kernel), (start + (as_real(size) - 1)) / as_real(kernel), ceil_div(size, kernel) + 1};
  }
  const Ints paddings = op.ints("paddings");
  require(paddings.size() == axes, "'paddings' must be {} integers, not {}", axes, paddings);
  const Window window{kernel, positive_sizes(op, "strides", axes)[axis], 1, 0};
  const Sweep sweep = sweep_of(window, size, {paddings[axis], paddings[axis]}, op.flag("ceil_mode"));
  return of_length(squeeze(slice(sources_of(graph, sweep), 0, 0, 1), 0), kernel);
}

// Windows start at multiples of a fractional stride, moved on by `phase` strides. Without a kernel, each ends where the
// next starts. The arithmetic is in float32, so that it rounds as Paddle's does.
Spans fractional_spans(const Call& op, Dim size, size_t axis, size_t axes, Value phase) {
  const int64_t outputs = positive_sizes(op, "output_size", axes)[axis];
  const Ints kernels = op.ints("kernel_size");
  require(kernels.size() == axes && std::ranges::min(kernels) >= 0, "'kernel_size' must be {} sizes, not {}", axes,
          kernels);
  const int64_t kernel = kernels[axis];
  require(may_reach(size, Dim(kernel) + (outputs - 1)), "{} windows of {} do not fit a size of {}", outputs, kernel,
          size);
  const auto real = [](Dim number) { return static_cast<float>(as_real(number)); };
  const float stride = real(size - kernel) / real(kernel > 0 ? max(outputs - 1, 1) : outputs);
  if (kernel == 0) {
    const Dim least = size / outputs;
    phase = phase * std::min(real(least + 2) / stride - 1, real(size + 1 - least) / stride - real(outputs - 1));
  }
  const Value steps = cast(iota(op.graph(), outputs + 1), DType::kFloat32);
  const Value starts = cast((steps + phase) * stride, DType::kInt64) - cast(phase * stride, DType::kInt64);
  const Value first = slice(starts, 0, 0, outputs);
  if (kernel > 0) return {first, first + as_real(kernel - 1), kernel};
  return {first, slice(starts, 0, 1, outputs) - 1, ceil_div(size, outputs) + 1};
}

// The index counts through one channel of one image, and is that of the first maximum. A window that lies wholly
// outside the image gives the lowest float32 and an index of -1.
Results maxima(Value x, size_t axes, absl::FunctionRef<Spans(Dim size, size_t axis)> spans_along) {
  require(x.shape().size() == axes + 2, "a batch of images has {} dimensions, but this is {}", axes + 2, x.type());
  Value places = scalar(*x->graph, DType::kInt64, int64_t{0});  // [taps..., outputs...]
  Value is_outside = cast(places, DType::kBool);
  Shape result{x.dim(0), x.dim(1)};
  Ints taps;
  for (size_t axis = 0; axis < axes; ++axis) {
    const Dim size = x.shape()[2 + axis];
    require(size != 0, "the image {} is empty", x.shape());
    const Spans spans = spans_along(size, axis);
    const auto lay = [&](Value vector, size_t place) {
      return along(vector, static_cast<int64_t>(place), static_cast<int64_t>(2 * axes));
    };
    const Value first = lay(apply(Fn::kRelu, {spans.first}), axes + axis);
    const Value last = lay(clip(spans.last, -1, as_real(size) - 1), axes + axis);
    // A window that is cut short repeats a place.
    const Value own = apply(Fn::kMinimum, {first + lay(iota(*x->graph, min(spans.longest, size)), axis), last});
    places = places * as_real(size) + apply(Fn::kRelu, {own});
    is_outside = apply(Fn::kOr, {is_outside, less(last, first)});
    result.push_back(spans.first.dim(0));
    taps.push_back(static_cast<int64_t>(2 + axis));
  }
  const Value windows =
      gather(reshape(x, {x.dim(0), x.dim(1), element_count(std::span(x.shape()).subspan(2))}), places, 2);
  const Value largest = reduce(Reduction::kMax, windows, taps);
  places = cast(places, DType::kInt32);
  const Value first = reduce(Reduction::kMin, where(less(windows, largest), like(places, INT32_MAX), places), taps);
  return {reshape(where(is_outside, like(largest, -FLT_MAX), largest), result),
          reshape(where(is_outside, like(first, -1), first), result)};
}

template <size_t kAxes>
Results max_pool_with_index(const Call& op) {
  return maxima(op.input("x"), kAxes, [&](Dim size, size_t axis) { return regular_spans(op, size, axis, kAxes); });
}

// A `random_u` of 0 asks for a draw. Paddle gives the indices whatever `return_mask` says.
template <size_t kAxes>
Results fractional_max_pool(const Call& op) {
  const double given = op.real("random_u");
  require(given >= 0 && given < 1, "'random_u' must be from 0 up to 1, not {}", given);
  const auto number = [&](double value) { return scalar(op.graph(), DType::kFloat64, value); };
  const Value phase = given == 0 ? uniform_draws(op.random_key(), {DType::kFloat32, {}}, number(0), number(1))
                                 : op.scalar("random_u", DType::kFloat32);
  return maxima(op.input("x"), kAxes,
                [&](Dim size, size_t axis) { return fractional_spans(op, size, axis, kAxes, phase); });
}

constexpr Composite kOps[] = {
    {"max_pool2d_with_index", max_pool_with_index<2>},
    {"max_pool3d_with_index", max_pool_with_index<3>},
    {"fractional_max_pool2d", fractional_max_pool<2>, true},
    {"fractional_max_pool3d", fractional_max_pool<3>, true},
};

}  // namespace

Family indexed_pooling_ops() { return kOps; }

}  // namespace pirogue::core
