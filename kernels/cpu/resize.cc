#include "kernels/cpu/resize.h"

#include <array>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/resize.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/epilogue-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

HWY_INLINE Vec blend(const float* low, const float* high, float weight, int64_t lanes) {
  return hn::MulAdd(load(high, lanes), splat(weight), load(low, lanes) * splat(1 - weight));
}

template <int kPixels, typename Source>
HWY_INLINE void write_pixels(const Output& output, int64_t x, int64_t channels, Source value) {
  for_vectors(channels, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
    Vec values[kPixels];
    PIROGUE_UNROLL
    for (int i = 0; i < kPixels; ++i) values[i] = value(x + i, at, lanes);
    store_pixels<kPixels>(values, output, x, at, lanes);
  });
}

// Writes a line of output, whose elements are value(pixel, channel, lanes).
template <typename Source>
HWY_INLINE void write_line(const Output& output, int64_t pixels, int64_t channels, Source value) {
  constexpr int kTogether = 4;
  int64_t x = 0;
  for (; x + kTogether <= pixels; x += kTogether) write_pixels<kTogether>(output, x, channels, value);
  for (; x < pixels; ++x) write_pixels<1>(output, x, channels, value);
  output.finish(pixels, channels);
}

void resize_lines(const ResizeShape& shape, std::span<const ResizeTap> columns, const float* input,
                  const Output& output, int64_t begin, int64_t end) {
  const int64_t channels = shape.in.channels;
  const int64_t width = shape.out.width;
  // Input lines stretched to the output's width. Neighbours have different parity, and serve many output lines.
  thread_local GrowingBuffer buffer;
  auto* const stretched = buffer.reserve<float>(shape.interpolates() ? 2 * width * channels : 0);
  std::array<int64_t, 2> held{-1, -1};
  const auto stretch = [&](int64_t line) HWY_ATTR {
    float* const target = stretched + line % 2 * width * channels;
    if (std::exchange(held[line % 2], line) == line) return target;
    const float* source = input + line * shape.in.width * channels;
    for (int64_t x = 0; x < width; ++x) {
      const ResizeTap tap = columns[x];
      for_vectors(channels, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
        store(blend(source + tap.low * channels + at, source + tap.high * channels + at, tap.weight, lanes),
              target + x * channels + at, lanes);
      });
    }
    return target;
  };

  for (int64_t line = begin; line < end; ++line) {
    const ResizeTap row = shape.row(line % shape.out.height);
    const int64_t first_line = line / shape.out.height * shape.in.height;
    const Output target = output.from(line * width, 0);
    if (!shape.interpolates()) {
      const float* source = input + (first_line + row.low) * shape.in.width * channels;
      write_line(target, width, channels, [&](int64_t x, int64_t at, int64_t lanes) PIROGUE_LAMBDA {
        return load(source + columns[x].low * channels + at, lanes);
      });
      continue;
    }
    const float* low = stretch(first_line + row.low);
    const float* high = stretch(first_line + row.high);
    if (target.stride == channels && target.epilogue.is_empty()) {
      for_vectors(width * channels, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
        store(blend(low + at, high + at, row.weight, lanes), target.data + at, lanes);
      });
      continue;
    }
    write_line(target, width, channels, [&](int64_t x, int64_t at, int64_t lanes) PIROGUE_LAMBDA {
      return blend(low + x * channels + at, high + x * channels + at, row.weight, lanes);
    });
  }
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pirogue::cpu {

Resize::Resize(const ResizeShape& shape) : shape_(shape), columns_(shape.out.width) {
  for (int64_t x = 0; x < shape.out.width; ++x) columns_[x] = shape.column(x);
}

void Resize::run(const float* input, const Output& output, ThreadPool& pool) const {
  const int64_t cycles = shape_.out.width * (shape_.out.channels + 8) / 3;
  pool.for_ranges(shape_.out.batch * shape_.out.height, cycles, [&](int64_t begin, int64_t end) {
    PIROGUE_DISPATCH(resize_lines)(shape_, columns_, input, output, begin, end);
  });
}

}  // namespace pirogue::cpu
#endif
