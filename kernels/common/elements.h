// Every real dtype passes without loss through one of two wide types, double and int64_t. Code that need not be fast
// is written for those two and converts at its edges.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/common/dtype.h"

namespace pirogue {

// Reads elements `stride` apart. The source need not be aligned.
template <typename Wide>
void widen(DType dtype, const void* source, int64_t stride, std::span<Wide> target);

// Writes consecutive elements. Floats are cut towards zero on the way to an integer, and integers wrap.
template <typename Wide>
void narrow(std::span<const Wide> source, DType dtype, void* target);

// Calls `work` with a zero of the wide type that holds `dtype`.
template <typename Work>
decltype(auto) with_wide_type(DType dtype, Work&& work) {
  return is_float(dtype) ? work(double{}) : work(int64_t{});
}

}  // namespace pirogue
