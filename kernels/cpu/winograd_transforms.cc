#include "kernels/cpu/winograd_transforms.h"

#include <algorithm>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/winograd_transforms.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/epilogue-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

// The polynomials are evaluated at 0, +-kA, +-kB and infinity. These points round better than the textbook's 1 and 2.
constexpr float kA = 0.625F;
constexpr float kB = 1.5F;
constexpr float kA2 = kA * kA;
constexpr float kB2 = kB * kB;

// Each transform is applied down the columns and then along the rows. `in(i)` reads and `out(i, value)` writes.
template <typename In, typename Out>
HWY_INLINE void filter_line(In in, Out out) {
  const Vec g0 = in(0);
  const Vec g1 = in(1);
  const Vec g2 = in(2);
  const Vec even_a = hn::MulAdd(splat(kA2), g2, g0);
  const Vec even_b = hn::MulAdd(splat(kB2), g2, g0);
  const Vec norm_a = splat(1 / (2 * kA2 * (kA2 - kB2)));
  const Vec norm_b = splat(1 / (2 * kB2 * (kB2 - kA2)));
  out(0, g0 * splat(1 / (kA2 * kB2)));
  out(1, hn::MulAdd(splat(kA), g1, even_a) * norm_a);
  out(2, hn::NegMulAdd(splat(kA), g1, even_a) * norm_a);
  out(3, hn::MulAdd(splat(kB), g1, even_b) * norm_b);
  out(4, hn::NegMulAdd(splat(kB), g1, even_b) * norm_b);
  out(5, g2);
}

template <typename In, typename Out>
HWY_INLINE void input_line(In in, Out out) {
  const Vec d[6] = {in(0), in(1), in(2), in(3), in(4), in(5)};
  const Vec even_a = hn::NegMulAdd(splat(kB2), d[2], d[4]);
  const Vec odd_a = hn::NegMulAdd(splat(kB2), d[1], d[3]);
  const Vec even_b = hn::NegMulAdd(splat(kA2), d[2], d[4]);
  const Vec odd_b = hn::NegMulAdd(splat(kA2), d[1], d[3]);
  out(0, hn::MulAdd(splat(kA2 * kB2), d[0], hn::NegMulAdd(splat(kA2 + kB2), d[2], d[4])));
  out(1, hn::MulAdd(splat(kA), odd_a, even_a));
  out(2, hn::NegMulAdd(splat(kA), odd_a, even_a));
  out(3, hn::MulAdd(splat(kB), odd_b, even_b));
  out(4, hn::NegMulAdd(splat(kB), odd_b, even_b));
  out(5, hn::MulAdd(splat(kA2 * kB2), d[1], hn::NegMulAdd(splat(kA2 + kB2), d[3], d[5])));
}

template <typename In, typename Out>
HWY_INLINE void output_line(In in, Out out) {
  const Vec m[6] = {in(0), in(1), in(2), in(3), in(4), in(5)};
  const Vec even_a = m[1] + m[2];
  const Vec odd_a = m[1] - m[2];
  const Vec even_b = m[3] + m[4];
  const Vec odd_b = m[3] - m[4];
  out(0, m[0] + even_a + even_b);
  out(1, hn::MulAdd(splat(kA), odd_a, splat(kB) * odd_b));
  out(2, hn::MulAdd(splat(kA2), even_a, splat(kB2) * even_b));
  out(3, hn::MulAdd(splat(kA2 * kA), odd_a, hn::MulAdd(splat(kB2 * kB), odd_b, m[5])));
}

void transform_filters(const float* taps, int64_t count, float* target, int64_t position_stride) {
  for (int64_t at = 0; at < count; at += kLanes) {
    Vec half[6][3];
    for (int x = 0; x < 3; ++x) {
      filter_line([&](int y) PIROGUE_LAMBDA { return load(taps + (y * 3 + x) * count + at); },
                  [&](int y, Vec value) PIROGUE_LAMBDA { half[y][x] = value; });
    }
    for (int y = 0; y < 6; ++y) {
      filter_line([&](int x) PIROGUE_LAMBDA { return half[y][x]; },
                  [&](int x, Vec value) PIROGUE_LAMBDA { store(value, target + (y * 6 + x) * position_stride + at); });
    }
  }
}

void transform_input(const ConvShape& shape, const ImageView& input, winograd::Tile tile, float* target,
                     int64_t position_stride) {
  thread_local std::vector<float> zeros;
  if (std::ssize(zeros) < shape.in.channels) zeros.resize(shape.in.channels);
  const float* pixels[6][6];
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) {
      const int64_t y = shape.y.source(tile.y, i);
      const int64_t x = shape.x.source(tile.x, j);
      const bool inside = y >= 0 && y < shape.in.height && x >= 0 && x < shape.in.width;
      pixels[i][j] = inside ? input.pixel(tile.image, y, x) : zeros.data();
    }
  }
  for_vectors(shape.in.channels, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
    Vec half[6][6];
    for (int x = 0; x < 6; ++x) {
      // Six lines read a few bytes at a time are too many streams for the hardware to fetch the next tile by itself.
      if (x >= 2 && at * sizeof(float) % kCacheLine == 0) {
        PIROGUE_UNROLL
        for (int y = 0; y < 6; ++y) __builtin_prefetch(pixels[y][x] + at + winograd::kOutputSide * input.pixel_stride);
      }
      input_line([&](int y) PIROGUE_LAMBDA { return load(pixels[y][x] + at, lanes); },
                 [&](int y, Vec value) PIROGUE_LAMBDA { half[y][x] = value; });
    }
    float* line = target + at;
    for (int y = 0; y < 6; ++y, line += 6 * position_stride) {
      input_line([&](int x) PIROGUE_LAMBDA { return half[y][x]; },
                 [&](int x, Vec value) PIROGUE_LAMBDA { store(value, line + x * position_stride, lanes); });
    }
  });
}

void transform_output(const ConvShape& shape, const float* products, int64_t position_stride, winograd::Tile tile,
                      const Output& output) {
  const int64_t width = shape.out.width;
  const int64_t corner = (tile.image * shape.out.height + tile.y) * width + tile.x;
  const int64_t lines = std::min(winograd::kOutputSide, shape.out.height - tile.y);
  const int64_t pixels = std::min(winograd::kOutputSide, width - tile.x);
  for_vectors(shape.out.channels, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
    Vec half[4][6];
    for (int x = 0; x < 6; ++x) {
      output_line([&](int y) PIROGUE_LAMBDA { return load(products + (y * 6 + x) * position_stride + at, lanes); },
                  [&](int y, Vec value) PIROGUE_LAMBDA { half[y][x] = value; });
    }
    for (int64_t y = 0; y < lines; ++y) {
      Vec line[4];
      output_line([&](int x) PIROGUE_LAMBDA { return half[y][x]; },
                  [&](int x, Vec value) PIROGUE_LAMBDA { line[x] = value; });
      if (pixels == 4) {
        store_pixels<4>(line, output, corner + y * width, at, lanes);
      } else {
        for (int64_t x = 0; x < pixels; ++x) store_pixels<1>(line + x, output, corner + y * width + x, at, lanes);
      }
    }
  });
  if (is_cheap_activation(output.epilogue.activation)) return;
  for (int64_t y = 0; y < lines; ++y) output.from(corner + y * width, 0).finish(pixels, shape.out.channels);
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pirogue::cpu::winograd {

void transform_filters(const float* taps, int64_t count, float* target, int64_t position_stride) {
  PIROGUE_DISPATCH(transform_filters)(taps, count, target, position_stride);
}

void transform_input(const ConvShape& shape, const ImageView& input, Tile tile, float* target,
                     int64_t position_stride) {
  PIROGUE_DISPATCH(transform_input)(shape, input, tile, target, position_stride);
}

void transform_output(const ConvShape& shape, const float* products, int64_t position_stride, Tile tile,
                      const Output& output) {
  PIROGUE_DISPATCH(transform_output)(shape, products, position_stride, tile, output);
}

}  // namespace pirogue::cpu::winograd
#endif
