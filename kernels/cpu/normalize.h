// Softmax and layer normalisation of dense float tensors.
#pragma once

#include "kernels/common/ints.h"
#include "kernels/cpu/thread_pool.h"

namespace pirogue::cpu {

void softmax(AroundAxis sizes, const float* input, float* output, ThreadPool& pool);

// Gives each row zero mean and unit variance, then multiplies by `scale` and adds `shift`, which are a row long.
void normalize(int64_t rows, int64_t length, float epsilon, const float* input, const float* scale, const float* shift,
               float* output, ThreadPool& pool);

}  // namespace pirogue::cpu
