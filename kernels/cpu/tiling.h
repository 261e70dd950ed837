#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/ints.h"

namespace pirogue::cpu {

// Cuts a loop over several strided operands of one shape into two-dimensional tiles, after merging the axes that
// every operand walks in one piece. Unless an operand is transposed, a tile is consecutive in a dense operand.
class Tiling {
 public:
  struct Tile {
    int64_t plane;
    int64_t row;
    int64_t column;
    int64_t rows;
    int64_t columns;
  };

  // With `follow_first`, tiles are squared up so that the first operand's consecutive axis runs down their rows.
  Tiling(const Ints& sizes, std::span<const Ints> strides, int64_t tile_elements, bool follow_first = false);

  // Adds a dense operand after the given ones.
  static Tiling with_dense_result(const Ints& sizes, std::vector<Ints> strides, int64_t tile_elements) {
    strides.push_back(dense_strides(sizes));
    return {sizes, strides, tile_elements};
  }

  int64_t count() const { return count_; }
  int64_t tile_elements() const { return tile_rows_ * tile_columns_; }
  Tile tile(int64_t index) const;
  int64_t offset(size_t operand, const Tile& tile) const;
  int64_t row_stride(size_t operand) const { return strides_[operand][sizes_.size() - 2]; }
  int64_t column_stride(size_t operand) const { return strides_[operand].back(); }

 private:
  bool bring_consecutive_axis_to_rows();

  Ints sizes_;
  std::vector<Ints> strides_;
  int64_t tile_rows_ = 1;
  int64_t tile_columns_ = 1;
  int64_t tiles_down_ = 1;
  int64_t tiles_across_ = 1;
  int64_t count_ = 0;
};

}  // namespace pirogue::cpu
