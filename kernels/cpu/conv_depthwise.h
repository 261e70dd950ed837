#pragma once

#include <cstdint>

#include "kernels/cpu/conv.h"

namespace pirogue::cpu {

// Computes lines [begin, end) of a depthwise convolution's output, counted through the batch, on the calling thread.
// `output` starts at line `begin`.
void depthwise_lines(const ConvShape& shape, const ImageView& input, const float* packed, int64_t begin, int64_t end,
                     const Output& output);

}  // namespace pirogue::cpu
