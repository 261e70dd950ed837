#include "libconvert/ops/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Window window_of(const Call& op, Value filter, size_t axis) {
  const int64_t kernel = filter.dims<4>()[2 + axis].value();
  require(kernel > 0, "the filters {} are empty", filter.shape());
  // Paddle ignores dilations under SAME padding.
  const int64_t dilation = op.text("padding_algorithm") == "SAME" ? 1 : positive_pair(op, "dilations")[axis];
  return {kernel, positive_pair(op, "strides")[axis], dilation, 0};
}

Value conv2d(const Call& op) {
  const Value x = to_channels_last(op, op.input("input"));
  const Value filter = op.input("filter");
  std::array<Window, 2> windows;
  std::array<Dim, 2> sizes;
  for (size_t axis = 0; axis < 2; ++axis) {
    Window& window = windows[axis] = window_of(op, filter, axis);
    const Dim size = x.shape()[1 + axis];
    const Padding padding = padding_of(op, axis, size, window);
    window.pad = padding.before.value_or(0);
    sizes[axis] = (size + padding.before + padding.after - window.extent()) / window.stride + 1;
  }
  return from_channels_last(op,
                            make(Conv{windows[0], windows[1], op.integer("groups"), sizes[0], sizes[1]}, {x, filter}));
}

// Spells out the holes of a dilated filter, and pads the axis to whole strides.
Value spread_filter(Value filter, int64_t axis, const Window& window) {
  const Value zero = like(filter, 0);
  if (window.dilation > 1) {
    Shape shape = filter.shape();
    shape[axis] = shape[axis] * window.dilation;
    filter = reshape(pad(unsqueeze(filter, axis + 1), axis + 1, 0, window.dilation - 1, zero), shape);
  }
  return pad(filter, axis, 0, round_up(window.extent(), window.stride) - filter.dim(axis), zero);
}

// Each cell of stride x stride outputs comes from one pixel of an ordinary convolution, which has a set of filters for
// every place in the cell. No zeros are put between the input's pixels.
Value conv2d_transpose(const Call& op) {
  const Value x = to_channels_last(op, op.input("x"));
  Value filter = op.input("filter");
  const Shape wanted = op.dims("output_size");
  const Ints extra = op.ints("output_padding");
  require(wanted.empty() || wanted.size() == 2, "'output_size' must be two integers, not {}", wanted);
  require(extra.empty() || extra.size() == 2, "'output_padding' must be two integers, not {}", extra);

  struct Axis {
    int64_t stride;
    Window window;  // of the ordinary convolution
    Dim cells;
    Dim skipped;  // outputs of the first cell that fall into the padding
    Dim size;
  };
  std::array<Axis, 2> axes{};
  for (size_t i = 0; i < 2; ++i) {
    const Window window = window_of(op, op.input("filter"), i);
    const Dim input_size = x.shape()[1 + i];
    const Padding padding = padding_of(op, i, input_size, window);
    const Dim natural = (input_size - 1) * window.stride + window.extent() - padding.before - padding.after;
    const Dim size = !wanted.empty() ? wanted[i] : natural + (extra.empty() ? 0 : extra[i]);
    const Dim first_cell = padding.before / window.stride;
    const Dim skipped = padding.before - first_cell * window.stride;
    const int64_t taps = ceil_div(window.extent(), window.stride);
    axes[i] = {window.stride,
               {taps, 1, 1, taps - 1 - first_cell.value_or(0)},
               ceil_div(skipped + size, window.stride),
               skipped,
               size};
    filter = spread_filter(filter, static_cast<int64_t>(2 + i), window);
  }

  const auto& [down, across] = axes;
  const int64_t groups = op.integer("groups");
  const Dim channels = filter.dim(0) / groups;
  const Dim filters = filter.dim(1);
  filter = reshape(filter,
                   {groups, channels, filters, down.window.kernel, down.stride, across.window.kernel, across.stride});
  filter =
      reshape(transpose(flip(flip(filter, 3), 5), {0, 4, 6, 2, 1, 3, 5}),
              {filters * groups * down.stride * across.stride, channels, down.window.kernel, across.window.kernel});
  Value cells = make(Conv{down.window, across.window, groups, down.cells, across.cells}, {x, filter});
  cells = reshape(cells, {x.dim(0), down.cells, across.cells, groups, down.stride, across.stride, filters});
  const Value image = reshape(transpose(cells, {0, 1, 4, 2, 5, 3, 6}),
                              {x.dim(0), down.cells * down.stride, across.cells * across.stride, filters * groups});
  return from_channels_last(op, slice(slice(image, 1, down.skipped, down.size), 2, across.skipped, across.size));
}

constexpr Composite kOps[] = {
    {"conv2d", conv2d},
    {"depthwise_conv2d", conv2d},
    {"conv2d_transpose", conv2d_transpose},
    {"depthwise_conv2d_transpose", conv2d_transpose},
};

}  // namespace

Family convolution_ops() { return kOps; }

}  // namespace pirogue::core
