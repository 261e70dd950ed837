#pragma once

#include <array>
#include <cstdint>

#include "kernels/common/elementwise.h"

namespace pirogue::cpu {

// Applies a function over arrays of floats, with 0 and 1 for false and true. The result may be one of the operands.
void apply_fn(Fn fn, const std::array<const float*, 3>& operands, float* result, int64_t count);

}  // namespace pirogue::cpu
