#pragma once

#include <cstdint>

#include "kernels/common/ints.h"
#include "kernels/cpu/thread_pool.h"

namespace pirogue::cpu {

// Picks entries along the middle of a dense tensor, whose `inner` size is in bytes. The indices are int64, and need not
// be aligned. Throws std::out_of_range, before writing anything, if an index is outside it.
void gather(AroundAxis sizes, const void* table, const void* indices, int64_t count, void* output, ThreadPool& pool);

}  // namespace pirogue::cpu
