#include "libconvert/ops/layers/image.h"

namespace pirogue::core {

Value channels_to_back(Value image) {
  Ints order{0};
  for (int64_t axis = 2; axis < image.rank(); ++axis) order.push_back(axis);
  order.push_back(1);
  return transpose(image, order);
}

Value channels_to_front(Value image) {
  Ints order{0, image.rank() - 1};
  for (int64_t axis = 1; axis + 1 < image.rank(); ++axis) order.push_back(axis);
  return transpose(image, order);
}

Value to_channels_last(const Call& op, Value image, size_t axes) {
  require(image.shape().size() == axes + 2, "a batch of images has {} dimensions, but this is {}", axes + 2,
          image.type());
  return op.channels_last() ? image : channels_to_back(image);
}

Value from_channels_last(const Call& op, Value image) { return op.channels_last() ? image : channels_to_front(image); }

Value on_frames(Value x, ImageWork work) {
  if (x.rank() == 4) return work(x);
  const auto [n, depth, height, width, channels] = x.dims<5>();
  const Value frames = work(reshape(x, {n * depth, height, width, channels}));
  return reshape(frames, {n, depth, frames.dim(1), frames.dim(2), frames.dim(3)});
}

Value on_depth(Value volume, ImageWork work) {
  const auto [n, depth, height, width, channels] = volume.dims<5>();
  const Value image = work(reshape(volume, {n, depth, height * width, channels}));
  return reshape(image, {n, image.dim(1), height, width, channels});
}

Ints positive_sizes(const Call& op, std::string_view name, size_t axes) {
  Ints sizes = op.ints(name);
  require(sizes.size() == axes && std::ranges::min(sizes) > 0 && std::ranges::max(sizes) <= INT32_MAX,
          "'{}' must be {} positive integers, not {}", name, axes, sizes);
  return sizes;
}

Padding padding_of(const Call& op, size_t axis, size_t axes, Dim size, const Window& window) {
  const std::string_view algorithm = op.text("padding_algorithm");
  if (algorithm == "VALID") return {0, 0};
  if (algorithm == "SAME") {
    const Dim total = max((ceil_div(size, window.stride) - 1) * window.stride + window.kernel - size, 0);
    return {total / 2, total - total / 2};
  }
  require(algorithm == "EXPLICIT", "'{}' is not a padding algorithm", algorithm);
  const Ints paddings = op.ints("paddings");
  require(paddings.size() == axes || paddings.size() == 2 * axes, "'paddings' must be {} or {} integers, not {}", axes,
          2 * axes, paddings);
  return paddings.size() == axes ? Padding{paddings[axis], paddings[axis]}
                                 : Padding{paddings[2 * axis], paddings[2 * axis + 1]};
}

Sweep sweep_of(Window window, Dim size, const Padding& padding, bool keeps_overhang) {
  window.pad = padding.before.value_or(0);
  const Dim room = size + padding.before + padding.after - window.extent();
  return {window, (keeps_overhang ? ceil_div(room, window.stride) : room / window.stride) + 1};
}

Value sources_of(Graph& graph, const Sweep& sweep) {
  const auto& [window, outputs] = sweep;
  require(may_reach(outputs, 1), "the image is too small for a window of {}", window.extent());
  return unsqueeze(iota(graph, window.kernel), 1) * as_real(window.dilation) +
         iota(graph, outputs) * as_real(window.stride) - as_real(window.pad);
}

}  // namespace pirogue::core
