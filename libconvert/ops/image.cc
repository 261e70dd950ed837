#include "libconvert/ops/image.h"

namespace pirogue::core {

Value to_channels_last(const Call& op, Value image) {
  require(image.rank() == 4, "a batch of images has 4 dimensions, but this is {}", image.type());
  return op.channels_last() ? image : transpose(image, {0, 2, 3, 1});
}

Value from_channels_last(const Call& op, Value image) {
  return op.channels_last() ? image : transpose(image, {0, 3, 1, 2});
}

Ints positive_pair(const Call& op, std::string_view name) {
  Ints pair = op.ints(name);
  require(pair.size() == 2 && std::ranges::min(pair) > 0 && std::ranges::max(pair) <= INT32_MAX,
          "'{}' must be two positive integers, not {}", name, pair);
  return pair;
}

Padding padding_of(const Call& op, size_t axis, Dim size, const Window& window) {
  const std::string_view algorithm = op.text("padding_algorithm");
  if (algorithm == "VALID") return {0, 0};
  if (algorithm == "SAME") {
    const Dim total = max((ceil_div(size, window.stride) - 1) * window.stride + window.kernel - size, 0);
    return {total / 2, total - total / 2};
  }
  require(algorithm == "EXPLICIT", "'{}' is not a padding algorithm", algorithm);
  const Ints paddings = op.ints("paddings");
  require(paddings.size() == 2 || paddings.size() == 4, "'paddings' must be 2 or 4 integers, not {}", paddings);
  return paddings.size() == 2 ? Padding{paddings[axis], paddings[axis]}
                              : Padding{paddings[2 * axis], paddings[2 * axis + 1]};
}

}  // namespace pirogue::core
