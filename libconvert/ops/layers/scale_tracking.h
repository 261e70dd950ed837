// How the quantisation ops find their scales in training.
#pragma once

#include "libconvert/ops/call.h"

namespace pirogue::core {

inline constexpr int64_t kWholeTensor = -1;  // in place of the axis that has a scale for each entry

// A vector, with an entry for each along the axis.
Value largest_magnitude(Value x, int64_t axis);

// `accum` sums the largest magnitudes of `x` and `state` counts them, both fading at `rate`. Their ratio is the scale.
struct MovingAverage {
  Value scale;
  Value state;
  Value accum;
};
MovingAverage moving_average(const Call& op, double rate);

// `window` is a ring of the latest largest magnitudes of `x`; an absent one counts as zeros.
struct MovingMaximum {
  Value scale;
  Value window;
};
MovingMaximum moving_maximum(const Call& op, Value window);

}  // namespace pirogue::core
