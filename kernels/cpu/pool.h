#pragma once

#include "kernels/common/image.h"
#include "kernels/cpu/thread_pool.h"

namespace pirogue::cpu {

void pool_image(const PoolShape& shape, const float* input, float* output, ThreadPool& pool);

}  // namespace pirogue::cpu
