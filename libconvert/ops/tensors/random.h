// A draw is a function of a key and of the element's place, so no sharding or thread count can change it. Values differ
// from Paddle's; distributions do not.
#pragma once

#include "libconvert/ops/call.h"

namespace pirogue::core {

// The same at every run, unless the seed is 0.
Value key_from_seed(const Call& op, int64_t seed);

// float64, uniform over (0, 1). The key may also be a tensor that broadcasts to the shape.
Value unit_draws(Value key, const Shape& shape);
// Uniform over [low, high), also after rounding to that dtype.
Value uniform_draws(Value key, const TensorType& type, Value low, Value high);
// float64, with a mean of 1. None is 0.
inline Value exponential_draws(Value key, const Shape& shape) { return apply(Fn::kLog, {unit_draws(key, shape)}) * -1; }

}  // namespace pirogue::core
