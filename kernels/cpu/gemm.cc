#include "kernels/cpu/gemm.h"

#include <algorithm>

#include "kernels/common/ints.h"

namespace pirogue::cpu {

void pack_matrix(const PanelLayout& layout, MatrixView source, int64_t slabs, const float* scale, float* packed,
                 ThreadPool& pool) {
  const int64_t slab_rows = layout.depth() / slabs;
  pool.for_ranges(layout.panels(), layout.depth() * 16, [&](int64_t begin, int64_t end) {
    for (int64_t panel = begin; panel < end; ++panel) {
      const int64_t first = layout.first_column(panel);
      const int64_t columns = layout.first_column(panel + 1) - first;
      const int64_t width = layout.width(panel);
      float* const target = packed + layout.offset(panel);
      if (columns < width) std::fill_n(target, layout.depth() * width, 0.0F);
      for (int64_t slab = 0; slab < slabs; ++slab) {
        copy_matrix({source.data + first * source.column_stride + slab, source.row_stride, source.column_stride},
                    slab_rows, columns, target + slab * slab_rows * width, width);
      }
      if (scale == nullptr) continue;
      for (int64_t row = 0; row < layout.depth(); ++row) {
        for (int64_t column = 0; column < columns; ++column) target[row * width + column] *= scale[first + column];
      }
    }
  });
}

GemmGrid::GemmGrid(int64_t rows, int64_t row_multiple, const PanelLayout& layout, const ThreadPool& pool)
    : rows_(rows), row_multiple_(row_multiple), panels_(layout.panels()) {
  if (rows == 0 || panels_ == 0) return;
  // A block's rows are read once per panel and its output is written a strip at a time, so both should stay in the
  // second-level cache; in the first, if that leaves enough rows to repay fetching each panel.
  constexpr int64_t kBlockFloats = 6 * 1024;
  const int64_t wanted_rows = std::clamp<int64_t>(kBlockFloats / (layout.depth() + layout.columns()), 96, 384);
  const int64_t units = ceil_div(rows, row_multiple);
  row_blocks_ = std::min(units, ceil_div(rows, wanted_rows));

  // Few rows are bound by reading the matrix, at about two floats a cycle.
  const int64_t pieces = pool.pieces_for(layout.floats() * std::max<int64_t>(rows, 6) / kMultipliesPerCycle);
  // Each thread has to read all of one operand, so that should be the smaller one.
  threads_share_rows_ = rows < layout.columns();
  if (!threads_share_rows_ && row_blocks_ < pieces) {
    row_blocks_ = std::min(units, round_up(std::max(row_blocks_, std::min(pieces, rows / 24)), pool.threads()));
    row_blocks_ = std::min(row_blocks_, pieces);
    if (row_blocks_ >= std::min(pieces, 2 * pool.threads())) return;
  }
  panel_blocks_ = ceil_div(pieces, row_blocks_);
  if (threads_share_rows_ && pieces > 1) panel_blocks_ = round_up(panel_blocks_, pool.threads());
  panel_blocks_ = std::min(panel_blocks_, panels_);
}

GemmGrid::Block GemmGrid::block(int64_t index) const {
  const int64_t down = threads_share_rows_ ? index % row_blocks_ : index / panel_blocks_;
  const int64_t across = threads_share_rows_ ? index / row_blocks_ : index % panel_blocks_;
  const int64_t units = ceil_div(rows_, row_multiple_);
  const int64_t first_row = units * down / row_blocks_ * row_multiple_;
  const int64_t end_row = std::min(rows_, units * (down + 1) / row_blocks_ * row_multiple_);
  return {first_row, end_row - first_row, panels_ * across / panel_blocks_, panels_ * (across + 1) / panel_blocks_};
}

void multiply_rows(const float* first_row, int64_t row_stride, const GemmGrid::Block& block, const PanelLayout& layout,
                   const float* packed, const Output& output) {
  thread_local GrowingBuffer buffer;
  auto** const rows = buffer.reserve<const float*>(block.rows);
  for (int64_t row = 0; row < block.rows; ++row) rows[row] = first_row + row * row_stride;
  Runs runs;
  add_run(runs, 0, layout.depth());
  multiply_block({{rows, rows + block.rows},
                  runs,
                  layout,
                  packed,
                  block.first_panel,
                  block.end_panel,
                  output.from(block.first_row, 0)});
}

void gemm(const float* left, int64_t rows, int64_t row_stride, const PanelLayout& layout, const float* packed,
          const Output& output, ThreadPool& pool) {
  const GemmGrid grid(rows, kRowMultiple, layout, pool);
  pool.for_each(grid.count(), [&](int64_t index) {
    const GemmGrid::Block block = grid.block(index);
    multiply_rows(left + block.first_row * row_stride, row_stride, block, layout, packed, output);
  });
}

}  // namespace pirogue::cpu
