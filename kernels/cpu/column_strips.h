#pragma once

#include <algorithm>

#include "kernels/common/ints.h"
#include "kernels/cpu/thread_pool.h"

namespace pirogue::cpu {

// Shares out work along the middle of a tensor, as calls of strip(outer index, first column, columns).
template <typename Strip>
void for_column_strips(AroundAxis sizes, ThreadPool& pool, Strip strip) {
  constexpr int64_t kColumns = 256;
  const int64_t strips = ceil_div(sizes.inner, kColumns);
  const int64_t cycles = 2 * sizes.length * std::min(sizes.inner, kColumns) + 40;
  pool.for_ranges(sizes.outer * strips, cycles, [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      const int64_t column = index % strips * kColumns;
      strip(index / strips, column, std::min(sizes.inner - column, int64_t{kColumns}));
    }
  });
}

}  // namespace pirogue::cpu
