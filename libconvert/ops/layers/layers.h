// The steps that Paddle's fused ops are made of.
#pragma once

#include "libconvert/ops/call.h"

namespace pirogue::core {

// Merges the axes from `axis` on into one.
Value as_rows(Value x, int64_t axis);
// Adds an entry of `bias`, which may be absent, to each place along the last axis.
Value with_bias(Value x, Value bias);
// "gelu" is the tanh form, as in all of Paddle's fused kernels.
Value activate(std::string_view activation, Value x);
// With the op's operand `w` and its `activation_type`.
Value fully_connected(const Call& op, Value x, int64_t axis, Value bias);
// Halves become float32, which sums and statistics are worked out in.
Value at_least_float32(Value x);

}  // namespace pirogue::core
