#pragma once

#include "kernels/common/elementwise.h"
#include "kernels/common/ints.h"
#include "kernels/cpu/thread_pool.h"

namespace pirogue::cpu {

// Reduces the middle of a dense float tensor, which must not be empty. The order of operations depends on the sizes
// alone, so the result is the same on any number of threads.
void reduce(Reduction reduction, AroundAxis sizes, const float* input, float* output, ThreadPool& pool);

// The first place of the largest or smallest entry along the middle, which must be shorter than 2^24.
void arg_reduce(Reduction reduction, AroundAxis sizes, const float* input, int64_t* output, ThreadPool& pool);

}  // namespace pirogue::cpu
