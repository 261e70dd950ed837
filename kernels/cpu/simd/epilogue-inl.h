// The part of an Epilogue that is applied to a tile of sums while they are in registers.
#if defined(PIROGUE_EPILOGUE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PIROGUE_EPILOGUE_INL_H
#undef PIROGUE_EPILOGUE_INL_H
#else
#define PIROGUE_EPILOGUE_INL_H
#endif

#include "kernels/cpu/epilogue.h"
#include "kernels/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

// Sums for kRows rows and kVectors vectors of an Output, from `row` and `column` on. If kRagged, the last vector has
// only `last_lanes` lanes.
template <int kRows, int kVectors, bool kRagged>
struct SumTile {
  const Output& output;
  int64_t row;
  int64_t column;
  int64_t last_lanes;
  Vec sums[kRows][kVectors];

  HWY_INLINE SumTile(const Output& out, int64_t first_row, int64_t first_column, int64_t lanes_in_last)
      : output(out), row(first_row), column(first_column), last_lanes(lanes_in_last) {}

  HWY_INLINE void start_from_bias() {
    if (const float* bias = output.epilogue.bias) {
      update([&](Vec, int, int v) PIROGUE_LAMBDA { return per_column(bias, v); });
    } else {
      update([&](Vec, int, int) PIROGUE_LAMBDA { return splat(0); });
    }
  }

  HWY_INLINE void start_from_output() {
    const float* stored = output.data + row * output.stride;
    update([&](Vec, int r, int v) PIROGUE_LAMBDA { return per_column(stored + r * output.stride, v); });
  }

  HWY_INLINE void apply_epilogue() {
    const Epilogue& tail = output.epilogue;
    if (tail.residual != nullptr && !tail.residual_last) add_residual();
    if (tail.activation == Fn::kRelu) {
      update([&](Vec x, int, int) PIROGUE_LAMBDA { return relu(x); });
    } else if (tail.activation == Fn::kHardSwish) {
      update([&](Vec x, int, int) PIROGUE_LAMBDA { return hardswish(x); });
    } else if (tail.activation == Fn::kClip) {
      update([&](Vec x, int, int v) PIROGUE_LAMBDA {
        return clip(x, per_column(tail.arguments[0], v), per_column(tail.arguments[1], v));
      });
    } else if (tail.activation == Fn::kLeakyRelu) {
      update([&](Vec x, int, int v) PIROGUE_LAMBDA { return leaky_relu(x, per_column(tail.arguments[0], v)); });
    }
    if (tail.scale != nullptr) {
      update([&](Vec x, int, int v)
                 PIROGUE_LAMBDA { return hn::MulAdd(x, per_column(tail.scale, v), per_column(tail.shift, v)); });
    }
    if (tail.residual_last) add_residual();
  }

  HWY_INLINE void store_sums() const {
    const int64_t stride = output.stride;
    float* target = output.data + row * stride + column;
    PIROGUE_UNROLL
    for (int r = 0; r < kRows; ++r, target += stride) {
      PIROGUE_UNROLL
      for (int v = 0; v < kVectors; ++v) store(sums[r][v], target + v * kLanes, lanes(v));
    }
  }

 private:
  HWY_INLINE int64_t lanes(int v) const { return kRagged && v == kVectors - 1 ? last_lanes : kLanes; }
  HWY_INLINE Vec per_column(const float* array, int v) const { return load(array + column + v * kLanes, lanes(v)); }

  template <typename Formula>
  HWY_INLINE void update(Formula formula) {
    PIROGUE_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      PIROGUE_UNROLL
      for (int r = 0; r < kRows; ++r) sums[r][v] = formula(sums[r][v], r, v);
    }
  }

  HWY_INLINE void add_residual() {
    const int64_t stride = output.epilogue.residual_stride;
    const float* residual = output.epilogue.residual + row * stride;
    update([&](Vec x, int r, int v) PIROGUE_LAMBDA { return x + per_column(residual + r * stride, v); });
  }
};

// Stores some channels of neighbouring pixels, which were computed without the bias.
template <int kPixels>
HWY_INLINE void store_pixels(const Vec* values, const Output& output, int64_t pixel, int64_t channel, int64_t lanes) {
  SumTile<kPixels, 1, true> tile(output, pixel, channel, lanes);
  tile.start_from_bias();
  PIROGUE_UNROLL
  for (int x = 0; x < kPixels; ++x) tile.sums[x][0] = tile.sums[x][0] + values[x];
  tile.apply_epilogue();
  tile.store_sums();
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
