#include "kernels/cpu/gemm_block.h"

#include <algorithm>
#include <tuple>

#include "kernels/common/ints.h"
#include "kernels/common/memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/gemm_block.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/epilogue-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

// With 32 registers a tile is 6 rows by up to 4 vectors; with 16, it is 6 by 2, or 4 by 3 to take in an odd vector.
// The scalar build uses the wide tiles too, so that they are tested on every machine.
constexpr bool kWideTiles = HWY_TARGET != HWY_AVX2 && HWY_TARGET != HWY_SSE4;
constexpr int kPanelVectors = kWideTiles ? 4 : 2;
constexpr int64_t kDepthPerPass = 512;

constexpr int tile_rows(int vectors) { return !kWideTiles && vectors == 3 ? 4 : 6; }

// The lanes of a vector, the vectors of a usual panel, and whether the last panel takes in an odd vector.
std::tuple<int64_t, int64_t, bool> panel_shape() { return {kLanes, kPanelVectors, !kWideTiles}; }

// All rows of a block times a stretch of one panel.
struct Pass {
  const float* const* rows;
  std::span<const Run> runs;
  const float* panel;
  const Output& output;
  int64_t column;
  int64_t last_lanes;
  bool is_first;
  bool is_last;
  // The tiles fetch the next stretch between them, so that weights arrive from memory while these are used.
  const char* upcoming;
  int64_t upcoming_step;
};

template <int kRows, int kVectors, bool kRagged>
HWY_NOINLINE void multiply_tiles(Pass& pass, int64_t begin, int64_t end) {
  const char* upcoming = pass.upcoming;
  const int64_t upcoming_step = pass.upcoming_step;
  for (int64_t row = begin; row < end; row += kRows) {
    SumTile<kRows, kVectors, kRagged> tile(pass.output, row, pass.column, pass.last_lanes);
    if (pass.is_first) {
      tile.start_from_bias();
    } else {
      tile.start_from_output();
    }
    const float* panel = pass.panel;
    for (const Run run : pass.runs) {
      const float* rows[kRows];
      PIROGUE_UNROLL
      for (int r = 0; r < kRows; ++r) rows[r] = pass.rows[row + r];
      for (int64_t k = run.offset; k != run.offset + run.length; ++k, panel += kVectors * kLanes) {
        Vec weights[kVectors];
        PIROGUE_UNROLL
        for (int v = 0; v < kVectors; ++v) weights[v] = load(panel + v * kLanes);
        PIROGUE_UNROLL
        for (int r = 0; r < kRows; ++r) {
          const Vec element = splat(rows[r][k]);
          PIROGUE_UNROLL
          for (int v = 0; v < kVectors; ++v) tile.sums[r][v] = hn::MulAdd(element, weights[v], tile.sums[r][v]);
        }
        __builtin_prefetch(upcoming, 0, 2);
        upcoming += upcoming_step;
      }
    }
    if (pass.is_last) tile.apply_epilogue();
    tile.store_sums();
  }
  pass.upcoming = upcoming;
}

// Covers rows [begin, end) with tiles of kRows rows, and what is left with a shorter one.
template <int kRows, int kVectors, bool kRagged>
HWY_INLINE void multiply_rows(Pass& pass, int64_t begin, int64_t end) {
  int64_t whole = (end - begin) / kRows;
  // Two tiles of four rows keep the arithmetic units busy; one of six and one of two do not.
  if (kRows > 4 && whole > 0 && (end - begin) % kRows != 0 && (end - begin) % kRows < 3) --whole;
  if (whole > 0) multiply_tiles<kRows, kVectors, kRagged>(pass, begin, begin + whole * kRows);
  begin += whole * kRows;
  if constexpr (kRows > 1) {
    if (begin < end) multiply_rows<kRows - 1, kVectors, kRagged>(pass, begin, end);
  }
}

template <int kVectors>
HWY_INLINE void multiply_panel(Pass& pass, int64_t vectors, int64_t rows) {
  if constexpr (kVectors > 1) {
    if (vectors < kVectors) return multiply_panel<kVectors - 1>(pass, vectors, rows);
  }
  constexpr int kRows = tile_rows(kVectors);
  pass.upcoming_step = std::min(kCacheLine, ceil_div(kVectors * kLanes * sizeof(float), ceil_div(rows, kRows)));
  if (kLanes > 1 && pass.last_lanes != kLanes) return multiply_rows<kRows, kVectors, (kLanes > 1)>(pass, 0, rows);
  multiply_rows<kRows, kVectors, false>(pass, 0, rows);
}

void multiply_block(const GemmBlock& block) {
  const PanelLayout& layout = block.layout;
  const auto stretch = [&](int64_t panel, int64_t depth) {
    return block.packed + layout.offset(panel) + depth * layout.width(panel);
  };
  int64_t depth = 0;
  size_t first_run = 0;
  do {
    size_t end_run = first_run;
    int64_t end_depth = depth;
    while (end_run < block.runs.size() && end_depth - depth + block.runs[end_run].length <= kDepthPerPass) {
      end_depth += block.runs[end_run++].length;
    }
    const bool is_last = end_run == block.runs.size();
    for (int64_t panel = block.first_panel; panel < block.end_panel; ++panel) {
      const float* upcoming = panel + 1 < block.end_panel ? stretch(panel + 1, depth)
                              : is_last                   ? stretch(panel, end_depth)
                                                          : stretch(block.first_panel, end_depth);
      const int64_t column = layout.first_column(panel);
      const int64_t vectors = layout.width(panel) / kLanes;
      Pass pass{.rows = block.rows.data(),
                .runs = block.runs.subspan(first_run, end_run - first_run),
                .panel = stretch(panel, depth),
                .output = block.output,
                .column = column,
                .last_lanes = layout.first_column(panel + 1) - column - (vectors - 1) * kLanes,
                .is_first = first_run == 0,
                .is_last = is_last,
                .upcoming = reinterpret_cast<const char*>(upcoming),
                .upcoming_step = 0};
      multiply_panel<kWideTiles ? 4 : 3>(pass, vectors, std::ssize(block.rows));
    }
    depth = end_depth;
    first_run = end_run;
  } while (first_run < block.runs.size());
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pirogue::cpu {

PanelLayout::PanelLayout(int64_t depth, int64_t columns) : depth_(depth), columns_(columns) {
  const auto [lanes, vectors, last_takes_remainder] = PIROGUE_DISPATCH(panel_shape)();
  padded_columns_ = round_up(columns, lanes);
  usual_width_ = lanes * vectors;
  panels_ = ceil_div(padded_columns_, usual_width_);
  if (last_takes_remainder && panels_ > 1) panels_ = padded_columns_ / usual_width_;
}

void add_run(Runs& runs, int64_t offset, int64_t length) {
  const int64_t pieces = ceil_div(length, HWY_NAMESPACE::kDepthPerPass);
  for (int64_t piece = 0; piece < pieces; ++piece) {
    const int64_t begin = length * piece / pieces;
    runs.push_back({offset + begin, length * (piece + 1) / pieces - begin});
  }
}

void multiply_block(const GemmBlock& block) {
  if (block.rows.empty()) return;
  PIROGUE_DISPATCH(multiply_block)(block);
  const int64_t column = block.layout.first_column(block.first_panel);
  block.output.from(0, column).finish(std::ssize(block.rows), block.layout.first_column(block.end_panel) - column);
}

}  // namespace pirogue::cpu
#endif
