#pragma once

#include "libconvert/base/tensor.h"

namespace pirogue {

// Eigen counts in int, and may be given four times this.
inline constexpr int64_t kLongestFft = 1 << 25;

// The discrete Fourier transform of a complex tensor along each of `axes`, times `scale`. The exponent is negative if
// it goes `forward`.
Tensor fft(const Tensor& x, const Ints& axes, bool forward, double scale);

}  // namespace pirogue
