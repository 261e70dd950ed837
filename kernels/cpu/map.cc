#include "kernels/cpu/map.h"

#include <algorithm>
#include <utility>

#include "kernels/cpu/copy.h"
#include "kernels/cpu/vector_fn.h"

namespace pirogue::cpu {

namespace {

constexpr int64_t kTile = 1024;

void read_bools(const uint8_t* source, int64_t row_stride, int64_t column_stride, const Tiling::Tile& tile,
                float* target) {
  for (int64_t row = 0; row < tile.rows; ++row, source += row_stride, target += tile.columns) {
    if (column_stride == 0) {
      std::fill_n(target, tile.columns, *source);
      continue;
    }
    for (int64_t column = 0; column < tile.columns; ++column) target[column] = source[column * column_stride];
  }
}

}  // namespace

Map::Map(const Ints& sizes, std::vector<Ints> input_strides, std::vector<Instruction> program, uint32_t bool_inputs)
    : tiling_(Tiling::with_dense_result(sizes, std::move(input_strides), kTile)),
      program_(std::move(program)),
      bool_inputs_(bool_inputs) {}

void Map::run(std::span<const void* const> inputs, float* output, ThreadPool& pool) const {
  const int64_t cycles = tiling_.tile_elements() * (1 + std::ssize(program_)) / 4;
  pool.for_ranges(tiling_.count(), cycles, [&](int64_t begin, int64_t end) {
    thread_local GrowingBuffer buffer;
    auto* const tiles = buffer.reserve<float>(kMostChainValues * kTile);
    std::array<const float*, kMostChainValues> values{};
    // What each input's tile was last gathered from. A broadcast input stays the same from tile to tile.
    std::array<std::pair<const float*, int64_t>, kMostChainValues> gathered{};
    for (int64_t index = begin; index < end; ++index) {
      const Tiling::Tile tile = tiling_.tile(index);
      const int64_t count = tile.rows * tile.columns;
      size_t next = 0;
      for (; next < inputs.size(); ++next) {
        if ((bool_inputs_ >> next & 1U) != 0) {
          read_bools(static_cast<const uint8_t*>(inputs[next]) + tiling_.offset(next, tile), tiling_.row_stride(next),
                     tiling_.column_stride(next), tile, tiles + next * kTile);
          values[next] = tiles + next * kTile;
          continue;
        }
        const MatrixView input{static_cast<const float*>(inputs[next]) + tiling_.offset(next, tile),
                               tiling_.row_stride(next), tiling_.column_stride(next)};
        const bool dense = input.column_stride == 1 && (tile.rows == 1 || input.row_stride == tile.columns);
        values[next] = dense ? input.data : tiles + next * kTile;
        if (!dense && std::exchange(gathered[next], {input.data, count}) != std::pair(input.data, count)) {
          copy_matrix(input, tile.rows, tile.columns, tiles + next * kTile, tile.columns);
        }
      }
      for (const Instruction& step : program_) {
        float* result = &step == &program_.back() ? output + tiling_.offset(inputs.size(), tile) : tiles + next * kTile;
        apply_fn(step.fn, {values[step.operands[0]], values[step.operands[1]], values[step.operands[2]]}, result,
                 count);
        values[next++] = result;
      }
    }
  });
}

}  // namespace pirogue::cpu
