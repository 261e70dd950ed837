#pragma once

#include <cstdint>

#include "kernels/cpu/thread_pool.h"
#include "kernels/cpu/tiling.h"

namespace pirogue::cpu {

struct MatrixView {
  const float* data;
  int64_t row_stride;
  int64_t column_stride;
};

// Copies a strided matrix into consecutive rows that start `target_stride` apart. The source need not be aligned.
void copy_matrix(MatrixView source, int64_t rows, int64_t columns, float* target, int64_t target_stride);

// Copies between two strided tensors of one shape. This is every transpose, slice, broadcast and concatenation.
class Copy {
 public:
  Copy(const Ints& sizes, const Ints& source_strides, const Ints& target_strides, int64_t element_bytes);
  void run(const void* source, void* target, ThreadPool& pool) const;

 private:
  Tiling tiling_;
  int64_t element_bytes_;
};

}  // namespace pirogue::cpu
