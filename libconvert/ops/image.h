// What the ops on images share. The core ops take images with their channels last.
#pragma once

#include "libconvert/ops/call.h"

namespace pirogue::core {

// Between the op's `data_format` and channels-last.
Value to_channels_last(const Call& op, Value image);
Value from_channels_last(const Call& op, Value image);

// An attribute with one positive integer for each of the two spatial axes.
Ints positive_pair(const Call& op, std::string_view name);

struct Padding {
  Dim before;
  Dim after;
};

// From `paddings` and `padding_algorithm`, for spatial axis 0 or 1.
Padding padding_of(const Call& op, size_t axis, Dim size, const Window& window);

}  // namespace pirogue::core
