#pragma once

#include <array>
#include <cstdint>

#include "kernels/common/elementwise.h"

namespace pirogue::cpu {

// Applies a function from floats to floats over arrays. The result may be one of the operands.
void apply_fn(Fn fn, const std::array<const float*, 3>& operands, float* result, int64_t count);

}  // namespace pirogue::cpu
