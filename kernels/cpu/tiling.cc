#include "kernels/cpu/tiling.h"

#include <algorithm>

namespace pirogue::cpu {

Tiling::Tiling(const Ints& sizes, std::span<const Ints> strides, int64_t tile_elements, bool follow_first)
    : strides_(strides.size()) {
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] == 1) continue;
    bool merges = !sizes_.empty();
    for (size_t i = 0; merges && i < strides.size(); ++i) merges = strides_[i].back() == strides[i][axis] * sizes[axis];
    if (!merges) sizes_.push_back(1);
    sizes_.back() *= sizes[axis];
    for (size_t i = 0; i < strides.size(); ++i) {
      strides_[i].resize(sizes_.size());
      strides_[i].back() = strides[i][axis];
    }
  }
  while (sizes_.size() < 2) {
    sizes_.insert(sizes_.begin(), 1);
    for (Ints& operand : strides_) operand.insert(operand.begin(), 0);
  }
  if (product(sizes_) == 0) return;

  const bool transposes = follow_first && bring_consecutive_axis_to_rows();
  const int64_t rows = sizes_[sizes_.size() - 2];
  const int64_t columns = sizes_.back();
  constexpr int64_t kTransposedRows = 64;
  tile_columns_ = std::min(columns, transposes ? tile_elements / std::min(rows, kTransposedRows) : tile_elements);
  tile_rows_ = std::min(rows, tile_elements / tile_columns_);
  tiles_down_ = ceil_div(rows, tile_rows_);
  tiles_across_ = ceil_div(columns, tile_columns_);
  count_ = product(sizes_) / (rows * columns) * tiles_down_ * tiles_across_;
}

bool Tiling::bring_consecutive_axis_to_rows() {
  const size_t axis = std::ranges::find(strides_[0], 1) - strides_[0].begin();
  const size_t row_axis = sizes_.size() - 2;
  if (axis > row_axis) return false;
  std::swap(sizes_[axis], sizes_[row_axis]);
  for (Ints& operand : strides_) std::swap(operand[axis], operand[row_axis]);
  return true;
}

Tiling::Tile Tiling::tile(int64_t index) const {
  const int64_t column = index % tiles_across_ * tile_columns_;
  index /= tiles_across_;
  const int64_t row = index % tiles_down_ * tile_rows_;
  return {index / tiles_down_, row, column, std::min(tile_rows_, sizes_[sizes_.size() - 2] - row),
          std::min(tile_columns_, sizes_.back() - column)};
}

int64_t Tiling::offset(size_t operand, const Tile& tile) const {
  int64_t offset = tile.row * row_stride(operand) + tile.column * column_stride(operand);
  int64_t plane = tile.plane;
  for (size_t axis = sizes_.size() - 2; axis-- > 0 && plane != 0; plane /= sizes_[axis]) {
    offset += plane % sizes_[axis] * strides_[operand][axis];
  }
  return offset;
}

}  // namespace pirogue::cpu
