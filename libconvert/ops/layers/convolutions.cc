#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/layers/layers.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Window window_of(const Call& op, const Shape& filter, size_t axis, size_t axes) {
  require(filter.size() == axes + 2, "the filters must have {} dimensions, not {}", axes + 2, filter);
  const int64_t kernel = filter[2 + axis].value();
  require(kernel > 0, "the filters {} are empty", filter);
  // Paddle ignores dilations under SAME padding.
  const int64_t dilation = op.text("padding_algorithm") == "SAME" ? 1 : positive_sizes(op, "dilations", axes)[axis];
  return {kernel, positive_sizes(op, "strides", axes)[axis], dilation, 0};
}

int64_t groups_of(const Call& op, Value x) {
  const int64_t groups = op.integer("groups");
  require(groups > 0 && may_equal(x.dim(-1) / groups * groups, x.dim(-1)), "{} channels do not make {} groups",
          x.dim(-1), groups);
  return groups;
}

// Puts the frames under each window side by side within each group of channels.
Value join_depth_taps(Value x, const Sweep& sweep, int64_t groups) {
  const auto& [window, outputs] = sweep;
  const auto [n, depth, height, width, channels] = x.dims<5>();
  require(may_reach(outputs, 1), "a depth of {} is too small for a window of {}", depth, window.extent());
  const Dim overhang = (outputs - 1) * window.stride + window.extent() - window.pad - depth;
  x = pad(reshape(x, {n, depth, height, width, groups, channels / groups}), 1, window.pad, max(overhang, 0),
          like(x, 0));
  Values taps;
  for (int64_t tap = 0; tap < window.kernel; ++tap)
    taps.push_back(slice(x, 1, tap * window.dilation, outputs, window.stride));
  return reshape(concat(taps, -1), {n, outputs, height, width, channels * window.kernel});
}

Value convolve(Value x, Value filter, std::span<const Sweep> sweeps, int64_t groups) {
  if (sweeps.size() == 3) {
    x = join_depth_taps(x, sweeps[0], groups);
    const auto [filters, channels, depth, height, width] = filter.dims<5>();
    filter = reshape(swap_axes(filter, 1, 2), {filters, depth * channels, height, width});
  }
  const Sweep& down = sweeps.end()[-2];
  const Sweep& across = sweeps.back();
  return on_frames(x, [&](Value frames) {
    return make(Conv{down.window, across.window, groups, down.outputs, across.outputs}, {frames, filter});
  });
}

// The result has its channels last.
template <size_t kAxes>
Value convolve_input(const Call& op, Value filter) {
  const Value x = to_channels_last(op, op.input("input"), kAxes);
  std::array<Sweep, kAxes> sweeps;
  for (size_t axis = 0; axis < kAxes; ++axis) {
    const Window window = window_of(op, filter.shape(), axis, kAxes);
    const Dim size = x.shape()[1 + axis];
    sweeps[axis] = sweep_of(window, size, padding_of(op, axis, kAxes, size, window));
  }
  return convolve(x, filter, sweeps, groups_of(op, x));
}

template <size_t kAxes>
Value conv(const Call& op) {
  return from_channels_last(op, convolve_input<kAxes>(op, op.input("filter")));
}

// Unlike those of conv2d, its filters have their channels last if the image does.
Results conv_add_activate(const Call& op) {
  const Value filter = op.channels_last() ? channels_to_front(op.input("filter")) : op.input("filter");
  Value y = with_bias(convolve_input<2>(op, filter), op.optional_input("bias"));
  if (const Value residual = op.optional_input("residual_data"))
    y = y + broadcast(to_channels_last(op, residual), y.shape());
  const std::string_view activation = op.text("activation");
  y = activation == "leaky_relu" ? apply(Fn::kLeakyRelu, {y, like(y, op.real("fuse_alpha"))}) : activate(activation, y);
  Values parts;
  Dim start = 0;
  for (const int64_t channels : op.ints("split_channels")) {
    require(channels > 0 && may_reach(y.dim(3), start + channels), "{} channels do not split into {}", y.dim(3),
            op.ints("split_channels"));
    parts.push_back(from_channels_last(op, slice(y, 3, start, channels)));
    start = start + channels;
  }
  return {from_channels_last(op, y), parts.empty() ? Item() : Item::list(parts)};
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

// From [channels, filters, taps * stride...] to a set of ordinary filters for every place in a cell.
Value cell_filters(Value filter, const Ints& strides, int64_t groups) {
  const int64_t axes = std::ssize(strides);
  Shape split{groups, filter.dim(0) / groups, filter.dim(1)};
  Shape joined{filter.dim(1) * groups * element_count(shape_of(strides)), split[1]};
  Ints order{0, 2, 1};
  for (int64_t axis = 0; axis < axes; ++axis) {
    const Dim taps = filter.dim(2 + axis) / strides[axis];
    split.insert(split.end(), {taps, strides[axis]});
    joined.push_back(taps);
    order.insert(order.begin() + 1 + axis, 4 + 2 * axis);
    order.push_back(3 + 2 * axis);
  }
  filter = reshape(filter, split);
  for (int64_t axis = 0; axis < axes; ++axis) filter = flip(filter, 3 + 2 * axis);
  return reshape(transpose(filter, order), joined);
}

// Lays out each pixel, whose channels are [groups, strides..., filters], as a cell of pixels.
Value unpack_cells(Value cells, const Ints& strides, int64_t groups) {
  const int64_t axes = std::ssize(strides);
  const Dim filters = cells.dim(-1) / (element_count(shape_of(strides)) * groups);
  Shape split = cells.shape();
  split.back() = groups;
  Shape joined{cells.dim(0)};
  Ints order{0};
  for (int64_t axis = 0; axis < axes; ++axis) {
    split.push_back(strides[axis]);
    joined.push_back(cells.dim(1 + axis) * strides[axis]);
    order.insert(order.end(), {1 + axis, 2 + axes + axis});
  }
  split.push_back(filters);
  joined.push_back(filters * groups);
  order.insert(order.end(), {1 + axes, 2 + 2 * axes});
  return reshape(transpose(reshape(cells, split), order), joined);
}

// Each cell of stride x stride outputs comes from one pixel of an ordinary convolution, which has a set of filters for
// every place in the cell. No zeros are put between the input's pixels.
template <size_t kAxes>
Value conv_transpose(const Call& op) {
  const Value x = to_channels_last(op, op.input("x"), kAxes);
  Value filter = op.input("filter");
  const Shape wanted = op.dims("output_size");
  const Ints extra = op.ints("output_padding");
  require(wanted.empty() || wanted.size() == kAxes, "'output_size' must be {} integers, not {}", kAxes, wanted);
  require(extra.empty() || extra.size() == kAxes, "'output_padding' must be {} integers, not {}", kAxes, extra);

  std::array<Sweep, kAxes> sweeps;  // of the ordinary convolution
  std::array<Dim, kAxes> skipped;   // outputs of the first cell that fall into the padding
  std::array<Dim, kAxes> sizes;
  for (size_t i = 0; i < kAxes; ++i) {
    const Window window = window_of(op, op.input("filter").shape(), i, kAxes);
    const Dim input_size = x.shape()[1 + i];
    const Padding padding = padding_of(op, i, kAxes, input_size, window);
    const Dim natural = (input_size - 1) * window.stride + window.extent() - padding.before - padding.after;
    sizes[i] = !wanted.empty() ? wanted[i] : natural + (extra.empty() ? 0 : extra[i]);
    require(may_reach(sizes[i], 1), "the result would have a size of {}", sizes[i]);
    const Dim first_cell = padding.before / window.stride;
    skipped[i] = padding.before - first_cell * window.stride;
    const int64_t taps = ceil_div(window.extent(), window.stride);
    sweeps[i] = {{taps, 1, 1, taps - 1 - first_cell.value_or(0)}, ceil_div(skipped[i] + sizes[i], window.stride)};
    filter = spread_filter(filter, static_cast<int64_t>(2 + i), window);
  }

  const Ints strides = op.ints("strides");
  const int64_t groups = groups_of(op, x);
  Value image = unpack_cells(convolve(x, cell_filters(filter, strides, groups), sweeps, groups), strides, groups);
  for (size_t i = 0; i < kAxes; ++i) image = slice(image, static_cast<int64_t>(1 + i), skipped[i], sizes[i]);
  return from_channels_last(op, image);
}

constexpr Composite kOps[] = {
    {"conv2d", conv<2>},
    {"depthwise_conv2d", conv<2>},
    {"conv3d", conv<3>},
    {"fused_conv2d_add_act", conv_add_activate},
    {"conv2d_transpose", conv_transpose<2>},
    {"depthwise_conv2d_transpose", conv_transpose<2>},
    {"conv3d_transpose", conv_transpose<3>},
};

}  // namespace

Family convolution_ops() { return kOps; }

}  // namespace pirogue::core
