#include "libconvert/ops/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Value pool2d(const Call& op) {
  const Value x = to_channels_last(op, op.input("x"));
  const std::string_view type = op.text("pooling_type");
  require(type == "max" || type == "avg", "'{}' is not a pooling type", type);
  const bool adaptive = op.flag("adaptive");
  const Ints kernel = op.flag("global_pooling") ? Ints{} : positive_pair(op, "kernel_size");
  if (kernel.empty() || (adaptive && kernel == Ints{1, 1})) {
    return from_channels_last(op, type == "max" ? reduce(Reduction::kMax, x, {1, 2}) : mean(x, {1, 2}));
  }

  const Pooling pooling = type == "max"                      ? Pooling::kMax
                          : adaptive || op.flag("exclusive") ? Pooling::kAverage
                                                             : Pooling::kAverageWithPadding;
  if (adaptive) return from_channels_last(op, make(Pool{pooling, true, {}, {}, kernel[0], kernel[1]}, {x}));
  std::array<Window, 2> windows;
  std::array<Dim, 2> sizes;
  for (size_t axis = 0; axis < 2; ++axis) {
    Window& window = windows[axis] = {kernel[axis], positive_pair(op, "strides")[axis], 1, 0};
    const Dim size = x.shape()[1 + axis];
    const Padding padding = padding_of(op, axis, size, window);
    window.pad = padding.before.value_or(0);
    const Dim room = size + padding.before + padding.after - window.kernel;
    sizes[axis] = (op.flag("ceil_mode") ? ceil_div(room, window.stride) : room / window.stride) + 1;
  }
  return from_channels_last(op, make(Pool{pooling, false, windows[0], windows[1], sizes[0], sizes[1]}, {x}));
}

constexpr Composite kOps[] = {
    {"pool2d", pool2d},
};

}  // namespace

Family pooling_ops() { return kOps; }

}  // namespace pirogue::core
