// Matrix multiplication on a pool of threads.
#pragma once

#include <cstdint>

#include "kernels/cpu/copy.h"
#include "kernels/cpu/gemm_block.h"
#include "kernels/cpu/thread_pool.h"

namespace pirogue::cpu {

// Writes layout.floats() floats. Row t * (depth / slabs) + i of the matrix is row i of `source`, shifted by t
// elements; that is how a convolution's filters become a matrix. Each column is multiplied by its `scale`, if given.
void pack_matrix(const PanelLayout& layout, MatrixView source, int64_t slabs, const float* scale, float* packed,
                 ThreadPool& pool);

// Cuts a product into blocks of rows and panels that fit the cache and keep all threads busy.
class GemmGrid {
 public:
  struct Block {
    int64_t first_row;
    int64_t rows;
    int64_t first_panel;
    int64_t end_panel;
  };

  // Blocks hold whole multiples of `row_multiple` rows, but for the last.
  GemmGrid(int64_t rows, int64_t row_multiple, const PanelLayout& layout, const ThreadPool& pool);

  int64_t count() const { return row_blocks_ * panel_blocks_; }
  bool splits_columns() const { return panel_blocks_ > 1; }
  Block block(int64_t index) const;

 private:
  int64_t rows_;
  int64_t row_multiple_;
  int64_t panels_;
  int64_t row_blocks_ = 0;
  int64_t panel_blocks_ = 1;
  bool threads_share_rows_ = false;
};

// Multiplies one block of a matrix, whose first row is at `first_row`, on the calling thread.
void multiply_rows(const float* first_row, int64_t row_stride, const GemmGrid::Block& block, const PanelLayout& layout,
                   const float* packed, const Output& output);

// output = left * packed, where `left` has consecutive rows that start `row_stride` apart.
void gemm(const float* left, int64_t rows, int64_t row_stride, const PanelLayout& layout, const float* packed,
          const Output& output, ThreadPool& pool);

}  // namespace pirogue::cpu
