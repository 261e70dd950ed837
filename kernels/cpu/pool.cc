#include "kernels/cpu/pool.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/pool.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

template <bool kMax>
void pool_line(const PoolShape& shape, const float* image, PoolSpan rows, float* output) {
  const int64_t channels = shape.in.channels;
  const int64_t line_stride = shape.in.width * channels;
  for (int64_t x = 0; x < shape.out.width; ++x, output += channels) {
    const PoolSpan columns = shape.columns(x);
    const Vec divisor = splat(static_cast<float>(rows.divisor * columns.divisor));
    for_vectors(channels, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
      Vec result = splat(kMax ? std::numeric_limits<float>::lowest() : 0);
      for (int64_t y = rows.begin; y < rows.end; ++y) {
        for (int64_t column = columns.begin; column < columns.end; ++column) {
          const Vec element = load(image + y * line_stride + column * channels + at, lanes);
          result = kMax ? larger(result, element) : result + element;
        }
      }
      store(kMax ? result : result / divisor, output + at, lanes);
    });
  }
}

void pool_lines(const PoolShape& shape, const float* input, float* output, int64_t begin, int64_t end) {
  const auto kernel = shape.pooling == Pooling::kMax ? pool_line<true> : pool_line<false>;
  for (int64_t line = begin; line < end; ++line) {
    const float* image = input + line / shape.out.height * shape.in.height * shape.in.width * shape.in.channels;
    kernel(shape, image, shape.rows(line % shape.out.height), output + line * shape.out.width * shape.out.channels);
  }
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pirogue::cpu {

void pool_image(const PoolShape& shape, const float* input, float* output, ThreadPool& pool) {
  const int64_t lines = shape.out.batch * shape.out.height;
  if (lines == 0) return;
  pool.for_ranges(lines, (shape.in.elements() + shape.out.elements()) / lines / 2,
                  [&](int64_t begin, int64_t end) { PIROGUE_DISPATCH(pool_lines)(shape, input, output, begin, end); });
}

}  // namespace pirogue::cpu
#endif
