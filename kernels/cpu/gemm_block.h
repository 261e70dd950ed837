// The single-threaded heart of matmul and convolution: rows, read where they lie, times a packed matrix.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>

#include "kernels/cpu/epilogue.h"

namespace pirogue::cpu {

// A [depth, columns] matrix is packed as panels: strips a few vectors wide, each stored row after row. The last one is
// padded with zeros to whole vectors.
class PanelLayout {
 public:
  PanelLayout(int64_t depth, int64_t columns);

  int64_t depth() const { return depth_; }
  int64_t columns() const { return columns_; }
  int64_t panels() const { return panels_; }
  int64_t floats() const { return depth_ * padded_columns_; }
  int64_t first_column(int64_t panel) const { return panel == panels_ ? columns_ : panel * usual_width_; }
  int64_t width(int64_t panel) const {
    return panel == panels_ - 1 ? padded_columns_ - first_column(panel) : usual_width_;
  }
  int64_t offset(int64_t panel) const { return panel * usual_width_ * depth_; }

 private:
  int64_t depth_;
  int64_t columns_;
  int64_t padded_columns_ = 0;
  int64_t usual_width_ = 0;
  int64_t panels_ = 0;
};

// Row counts that are multiples of this leave no tile partly filled.
inline constexpr int64_t kRowMultiple = 12;

// A row's elements lie in runs, at the same offsets from every row's start: one run for a matmul, and one for each
// line of a convolution's window.
struct Run {
  int64_t offset;
  int64_t length;
};
using Runs = absl::InlinedVector<Run, 9>;

// Appends a run, in pieces short enough for the cache.
void add_run(Runs& runs, int64_t offset, int64_t length);

struct GemmBlock {
  std::span<const float* const> rows;
  std::span<const Run> runs;
  const PanelLayout& layout;
  const float* packed;
  int64_t first_panel;
  int64_t end_panel;
  Output output;  // of the first row and the matrix's first column
};

void multiply_block(const GemmBlock& block);

// The multiply-adds that one cycle does, roughly; for judging whether work is worth a second thread.
inline constexpr int64_t kMultipliesPerCycle = 12;

}  // namespace pirogue::cpu
