// What the ops on images share. The core ops take images with their channels last.
#pragma once

#include <absl/functional/function_ref.h>

#include "libconvert/ops/call.h"

namespace pirogue::core {

// For any number of spatial axes.
Value channels_to_back(Value image);
Value channels_to_front(Value image);
// Between the op's `data_format` and channels-last, for that many spatial axes.
Value to_channels_last(const Call& op, Value image, size_t axes = 2);
Value from_channels_last(const Call& op, Value image);

// The core ops know two spatial axes, so work on a volume takes two steps: on each frame, and on an image whose height
// is the depth. An image is its own single frame.
using ImageWork = absl::FunctionRef<Value(Value)>;
Value on_frames(Value x, ImageWork work);
Value on_depth(Value volume, ImageWork work);

// An attribute with one positive integer for each spatial axis.
Ints positive_sizes(const Call& op, std::string_view name, size_t axes);

struct Padding {
  Dim before;
  Dim after;
};

// From `paddings` and `padding_algorithm`, for one of the spatial axes.
Padding padding_of(const Call& op, size_t axis, size_t axes, Dim size, const Window& window);

// A window, and how many steps it takes along its axis.
struct Sweep {
  Window window;
  Dim outputs;
};

Sweep sweep_of(Window window, Dim size, const Padding& padding, bool keeps_overhang = false);
// Window::source for all of a sweep, as int64 [taps, outputs].
Value sources_of(Graph& graph, const Sweep& sweep);

// A size for use in a formula. While it is unknown only types are worked out, so any number will do.
inline double as_real(Dim size) { return static_cast<double>(size.value_or(1)); }

}  // namespace pirogue::core
