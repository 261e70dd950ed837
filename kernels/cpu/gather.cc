#include "kernels/cpu/gather.h"

#include <cstring>

namespace pirogue::cpu {

void gather(AroundAxis sizes, const void* table, const void* indices, int64_t count, void* output, ThreadPool& pool) {
  const auto index_at = [&](int64_t place) {
    int64_t index = 0;
    std::memcpy(&index, static_cast<const char*>(indices) + place * sizeof index, sizeof index);
    return index;
  };
  for (int64_t place = 0; place < count; ++place) checked_index(index_at(place), sizes.length);
  pool.for_ranges(sizes.outer * count, sizes.inner / 8 + 10, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t source = row / count * sizes.length + index_at(row % count);
      std::memcpy(static_cast<char*>(output) + row * sizes.inner,
                  static_cast<const char*>(table) + source * sizes.inner, sizes.inner);
    }
  });
}

}  // namespace pirogue::cpu
