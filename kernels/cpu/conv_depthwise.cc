#include "kernels/cpu/conv_depthwise.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/conv_depthwise.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/epilogue-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

// Weights are packed as [channels / kLanes, taps, kLanes].
int64_t vector_lanes() { return kLanes; }

// One line of output, and the lines of its window that lie inside the image.
struct Line {
  const ConvShape& shape;
  const float* input;  // pixel 0 of the first such line
  int64_t line_stride;
  int64_t pixel_stride;
  int64_t lines;
  const float* weights;  // of that line
  Output output;
};

// Adds one line of the window to kPixels neighbouring outputs, loading each input once. Bit i of `inside` says whether
// input i is in the image.
template <int kKernel, int kStride, bool kAtEdge, int kPixels>
HWY_INLINE void add_line(const float* input, int64_t pixel_stride, uint32_t inside, int64_t lanes, const float* weights,
                         Vec (&sums)[kPixels][1]) {
  Vec taps[kKernel];
  PIROGUE_UNROLL
  for (int k = 0; k < kKernel; ++k) taps[k] = load(weights + k * kLanes);
  PIROGUE_UNROLL
  for (int i = 0; i < (kPixels - 1) * kStride + kKernel; ++i, input += pixel_stride) {
    __asm__("" : "+r"(input));  // or the compiler keeps every pixel's offset, on the stack
    if (kAtEdge && (inside >> i & 1U) == 0) continue;
    const Vec element = load(input, lanes);
    PIROGUE_UNROLL
    for (int p = 0; p < kPixels; ++p) {
      const int k = i - p * kStride;
      if (k >= 0 && k < kKernel) sums[p][0] = hn::MulAdd(element, taps[k], sums[p][0]);
    }
  }
}

// Channels [begin, end) of kPixels outputs from `x` on. A kKernel of 0 stands for any window.
template <int kKernel, int kStride, int kPixels, bool kAtEdge, bool kRagged>
HWY_NOINLINE void convolve_pixels(const Line& line, int64_t x, int64_t begin, int64_t end) {
  const Window window = line.shape.x;
  const int64_t width = line.shape.in.width;
  const auto bits_inside = [&](int64_t first, int64_t step, int count) {
    uint32_t bits = 0;
    for (int i = 0; i < count; ++i) bits |= uint32_t{first + i * step >= 0 && first + i * step < width} << i;
    return bits;
  };
  const int64_t left = window.source(x, 0);
  const uint32_t inside = kAtEdge && kKernel != 0 ? bits_inside(left, 1, (kPixels - 1) * kStride + kKernel) : 0;
  const int64_t lanes = kRagged ? end - begin : kLanes;
  const int64_t pixel_stride = line.pixel_stride;
  for (int64_t channel = begin; channel < end; channel += kLanes) {
    SumTile<kPixels, 1, kRagged> tile(line.output, x, channel, lanes);
    tile.start_from_bias();
    const float* input = line.input + left * pixel_stride + channel;
    const float* weights = line.weights + channel * line.shape.taps();
    for (int64_t y = 0; y < line.lines; ++y, input += line.line_stride, weights += window.kernel * kLanes) {
      if constexpr (kKernel != 0) {
        add_line<kKernel, kStride, kAtEdge>(input, pixel_stride, inside, lanes, weights, tile.sums);
      } else {
        for (int64_t k = 0; k < window.kernel; ++k) {
          const uint32_t tap_inside = kAtEdge ? bits_inside(window.source(x, k), window.stride, kPixels) : 0;
          add_line<1, 1, kAtEdge>(input + k * window.dilation * pixel_stride, window.stride * pixel_stride, tap_inside,
                                  lanes, weights + k * kLanes, tile.sums);
        }
      }
    }
    tile.apply_epilogue();
    tile.store_sums();
  }
}

template <int kKernel, int kStride, int kPixels>
HWY_INLINE void convolve_tile(const Line& line, int64_t x) {
  const ConvShape& shape = line.shape;
  const int64_t channels = shape.in.channels;
  const int64_t whole = channels - channels % kLanes;
  if (shape.x.source(x, 0) >= 0 && shape.x.source(x + kPixels - 1, shape.x.kernel - 1) < shape.in.width) {
    convolve_pixels<kKernel, kStride, kPixels, false, false>(line, x, 0, whole);
  } else {
    convolve_pixels<kKernel, kStride, kPixels, true, false>(line, x, 0, whole);
  }
  if constexpr (kLanes > 1) {
    if (whole < channels) convolve_pixels<kKernel, kStride, kPixels, true, true>(line, x, whole, channels);
  }
}

// The last tile moves back to end with the line, and computes some pixels a second time.
template <int kKernel, int kStride>
void convolve_line(const Line& line) {
  const int64_t width = line.shape.out.width;
  for (int64_t x = 0; x < width;) {
    if (width >= 8 && width - x > 4) {
      convolve_tile<kKernel, kStride, 8>(line, std::min(x, width - 8));
      x += 8;
    } else if (width >= 4) {
      convolve_tile<kKernel, kStride, 4>(line, std::min(x, width - 4));
      x += 4;
    } else {
      convolve_tile<0, 1, 1>(line, x++);
    }
  }
}

auto line_kernel(const Window& x) {
  if (x.dilation == 1 && x.stride <= 2) {
    if (x.kernel == 3) return x.stride == 1 ? convolve_line<3, 1> : convolve_line<3, 2>;
    if (x.kernel == 5) return x.stride == 1 ? convolve_line<5, 1> : convolve_line<5, 2>;
  }
  return convolve_line<0, 1>;
}

void depthwise_lines(const ConvShape& shape, const ImageView& input, const float* packed, int64_t begin, int64_t end,
                     const Output& output) {
  const auto kernel = line_kernel(shape.x);
  for (int64_t index = begin; index < end; ++index) {
    const int64_t y = index % shape.out.height;
    int64_t first = 0;
    int64_t last = shape.y.kernel;
    while (first < last && shape.y.source(y, first) < 0) ++first;
    while (first < last && shape.y.source(y, last - 1) >= shape.in.height) --last;
    const Line line{shape,
                    input.pixel(index / shape.out.height, shape.y.source(y, first), 0),
                    input.row_stride * shape.y.dilation,
                    input.pixel_stride,
                    last - first,
                    packed + first * shape.x.kernel * kLanes,
                    output.from((index - begin) * shape.out.width, 0)};
    kernel(line);
    line.output.finish(shape.out.width, shape.out.channels);
  }
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pirogue::cpu {
namespace {

int64_t packed_floats(const ConvShape& shape) {
  return round_up(shape.groups, PIROGUE_DISPATCH(vector_lanes)()) * shape.taps();
}

void pack(const ConvShape& shape, const float* weights, const float* scale, float* packed, ThreadPool& /*pool*/) {
  const int64_t lanes = PIROGUE_DISPATCH(vector_lanes)();
  std::fill_n(packed, packed_floats(shape), 0.0F);
  for (int64_t channel = 0; channel < shape.groups; ++channel) {
    float* const target = packed + channel / lanes * lanes * shape.taps() + channel % lanes;
    for (int64_t tap = 0; tap < shape.taps(); ++tap) {
      std::memcpy(target + tap * lanes, weights + channel * shape.taps() + tap, sizeof(float));
      if (scale != nullptr) target[tap * lanes] *= scale[channel];
    }
  }
}

void run(const ConvShape& shape, const ImageView& input, const float* packed, const Output& output, ThreadPool& pool) {
  const int64_t cycles = shape.out.width * shape.groups * (shape.taps() + 4) / 8;
  pool.for_ranges(shape.out.batch * shape.out.height, cycles, [&](int64_t begin, int64_t end) {
    depthwise_lines(shape, input, packed, begin, end, output.from(begin * shape.out.width, 0));
  });
}

}  // namespace

void depthwise_lines(const ConvShape& shape, const ImageView& input, const float* packed, int64_t begin, int64_t end,
                     const Output& output) {
  PIROGUE_DISPATCH(depthwise_lines)(shape, input, packed, begin, end, output);
}

const ConvMethod kDepthwiseConv{"depthwise", packed_floats, pack, run};

}  // namespace pirogue::cpu
#endif
