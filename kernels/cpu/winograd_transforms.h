// The three transforms of Winograd's F(4x4, 3x3). Between them lie 36 independent matrix products, one per position
// of a 6x6 tile; the data of successive positions is `position_stride` floats apart.
#pragma once

#include <cstdint>

#include "kernels/cpu/conv.h"

namespace pirogue::cpu::winograd {

inline constexpr int64_t kOutputSide = 4;
inline constexpr int64_t kPositions = 36;

// A tile, by its first output pixel.
struct Tile {
  int64_t image;
  int64_t y;
  int64_t x;
};

// `taps` is [9, count], and `count` whole vectors.
void transform_filters(const float* taps, int64_t count, float* target, int64_t position_stride);

void transform_input(const ConvShape& shape, const ImageView& input, Tile tile, float* target, int64_t position_stride);

void transform_output(const ConvShape& shape, const float* products, int64_t position_stride, Tile tile,
                      const Output& output);

}  // namespace pirogue::cpu::winograd
