#include "kernels/cpu/copy.h"

#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/copy.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

HWY_INLINE void copy_elements(MatrixView source, int64_t rows, int64_t columns, float* target, int64_t target_stride) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      const float* from = source.data + row * source.row_stride + column * source.column_stride;
      std::memcpy(target + row * target_stride + column, from, sizeof(float));
    }
  }
}

#if HWY_TARGET != HWY_SCALAR
HWY_INLINE void transpose_4x4(const float* source, int64_t source_stride, float* target, int64_t target_stride) {
  const hn::Full128<float> four;
  const auto a = hn::LoadU(four, source);
  const auto b = hn::LoadU(four, source + source_stride);
  const auto c = hn::LoadU(four, source + 2 * source_stride);
  const auto d = hn::LoadU(four, source + 3 * source_stride);
  const auto ac_low = hn::InterleaveLower(four, a, c);
  const auto bd_low = hn::InterleaveLower(four, b, d);
  const auto ac_high = hn::InterleaveUpper(four, a, c);
  const auto bd_high = hn::InterleaveUpper(four, b, d);
  hn::StoreU(hn::InterleaveLower(four, ac_low, bd_low), four, target);
  hn::StoreU(hn::InterleaveUpper(four, ac_low, bd_low), four, target + target_stride);
  hn::StoreU(hn::InterleaveLower(four, ac_high, bd_high), four, target + 2 * target_stride);
  hn::StoreU(hn::InterleaveUpper(four, ac_high, bd_high), four, target + 3 * target_stride);
}

// For a source whose columns are consecutive.
void transpose(MatrixView source, int64_t rows, int64_t columns, float* target, int64_t target_stride) {
  const int64_t stride = source.column_stride;
  int64_t row = 0;
  if (columns == 3 && target_stride == 3) {  // colour planes to pixels
    for (; row + kLanes <= rows; row += kLanes) {
      const float* from = source.data + row;
      hn::StoreInterleaved3(load(from), load(from + stride), load(from + 2 * stride), kFloats, target + row * 3);
    }
  }
  for (; row + 4 <= rows; row += 4) {
    int64_t column = 0;
    for (; column + 4 <= columns; column += 4) {
      transpose_4x4(source.data + column * stride + row, stride, target + row * target_stride + column, target_stride);
    }
    copy_elements({source.data + column * stride + row, 1, stride}, 4, columns - column,
                  target + row * target_stride + column, target_stride);
  }
  copy_elements({source.data + row, 1, stride}, rows - row, columns, target + row * target_stride, target_stride);
}
#endif

void copy_matrix(MatrixView source, int64_t rows, int64_t columns, float* target, int64_t target_stride) {
  if (source.column_stride == 1) {
    if (source.row_stride == columns && target_stride == columns) columns *= std::exchange(rows, 1);
    for (int64_t row = 0; row < rows; ++row, source.data += source.row_stride, target += target_stride) {
      for_vectors(columns, [&](int64_t at, int64_t lanes)
                               PIROGUE_LAMBDA { store(load(source.data + at, lanes), target + at, lanes); });
    }
    return;
  }
  if (source.column_stride == 0) {
    for (int64_t row = 0; row < rows; ++row, source.data += source.row_stride, target += target_stride) {
      float value = 0;
      std::memcpy(&value, source.data, sizeof value);
      for_vectors(columns, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA { store(splat(value), target + at, lanes); });
    }
    return;
  }
#if HWY_TARGET != HWY_SCALAR
  if (source.row_stride == 1) return transpose(source, rows, columns, target, target_stride);
#endif
  copy_elements(source, rows, columns, target, target_stride);
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pirogue::cpu {

void copy_matrix(MatrixView source, int64_t rows, int64_t columns, float* target, int64_t target_stride) {
  PIROGUE_DISPATCH(copy_matrix)(source, rows, columns, target, target_stride);
}

Copy::Copy(const Ints& sizes, const Ints& source_strides, const Ints& target_strides, int64_t element_bytes)
    : tiling_(sizes, std::array{source_strides, target_strides}, 4096, true), element_bytes_(element_bytes) {}

void Copy::run(const void* source, void* target, ThreadPool& pool) const {
  const int64_t size = element_bytes_;
  const bool by_rows = tiling_.column_stride(0) == 1 && tiling_.column_stride(1) == 1;
  pool.for_ranges(tiling_.count(), tiling_.tile_elements() / 3, [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      const Tiling::Tile tile = tiling_.tile(index);
      const char* from = static_cast<const char*>(source) + tiling_.offset(0, tile) * size;
      char* to = static_cast<char*>(target) + tiling_.offset(1, tile) * size;
      if (size == sizeof(float) && tiling_.column_stride(1) == 1) {
        copy_matrix({reinterpret_cast<const float*>(from), tiling_.row_stride(0), tiling_.column_stride(0)}, tile.rows,
                    tile.columns, reinterpret_cast<float*>(to), tiling_.row_stride(1));
        continue;
      }
      const int64_t run = by_rows ? tile.columns : 1;
      for (int64_t row = 0; row < tile.rows; ++row) {
        for (int64_t column = 0; column < tile.columns; column += run) {
          std::memcpy(to + (row * tiling_.row_stride(1) + column * tiling_.column_stride(1)) * size,
                      from + (row * tiling_.row_stride(0) + column * tiling_.column_stride(0)) * size, run * size);
        }
      }
    }
  });
}

}  // namespace pirogue::cpu
#endif
