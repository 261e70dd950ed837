#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

namespace pirogue {

// Sizes, strides or axes. Six entries cover nearly every tensor without touching the heap.
using Ints = absl::InlinedVector<int64_t, 6>;

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

inline int64_t product(std::span<const int64_t> sizes) {
  int64_t result = 1;
  for (const int64_t size : sizes) result *= size;
  return result;
}

inline int64_t checked_index(int64_t index, int64_t size) {
  if (index >= 0 && index < size) return index;
  throw std::out_of_range("index " + std::to_string(index) + " is out of range for a size of " + std::to_string(size));
}

// The strides, in elements, of a row-major tensor.
inline Ints dense_strides(std::span<const int64_t> sizes) {
  Ints strides(sizes.size(), 1);
  for (size_t axis = sizes.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * sizes[axis];
  return strides;
}

// A dense tensor seen as [outer, length, inner] around one axis, or around a run of axes.
struct AroundAxis {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;

  static AroundAxis of(std::span<const int64_t> sizes, int64_t first, int64_t count = 1) {
    return {product(sizes.first(first)), product(sizes.subspan(first, count)), product(sizes.subspan(first + count))};
  }
};

}  // namespace pirogue
