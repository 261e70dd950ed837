#include "kernels/cpu/plain/elementwise.h"

#include "kernels/common/elements.h"

namespace pirogue::cpu::plain {

constexpr int64_t kTile = 256;

Elementwise::Elementwise(Fn fn, const Ints& sizes, std::vector<Ints> strides, std::vector<DType> dtypes, DType result)
    : fn_(fn),
      tiling_(Tiling::with_dense_result(sizes, std::move(strides), kTile)),
      dtypes_(std::move(dtypes)),
      result_(result) {}

void Elementwise::run(std::span<const void* const> operands, void* result, ThreadPool& pool) const {
  with_wide_type(dtypes_.back(), [&]<typename Wide>(Wide) {
    pool.for_ranges(tiling_.count(), 4 * kTile, [&](int64_t begin, int64_t end) {
      std::array<std::array<Wide, kTile>, 3> wide{};
      for (int64_t index = begin; index < end; ++index) {
        const Tiling::Tile tile = tiling_.tile(index);
        for (size_t i = 0; i < operands.size(); ++i) {
          for (int64_t row = 0; row < tile.rows; ++row) {
            const int64_t at = tiling_.offset(i, tile) + row * tiling_.row_stride(i);
            widen(dtypes_[i], static_cast<const char*>(operands[i]) + at * size_of(dtypes_[i]),
                  tiling_.column_stride(i), std::span<Wide>(&wide[i][row * tile.columns], tile.columns));
          }
        }
        const int64_t count = tile.rows * tile.columns;
        apply_formula<Wide>(fn_, {wide[0].data(), wide[1].data(), wide[2].data()}, wide[0].data(), count);
        narrow(std::span<const Wide>(wide[0].data(), count), result_,
               static_cast<char*>(result) + tiling_.offset(operands.size(), tile) * size_of(result_));
      }
    });
  });
}

}  // namespace pirogue::cpu::plain
