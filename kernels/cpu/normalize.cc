#include "kernels/cpu/normalize.h"

#include <cmath>
#include <limits>

#include "kernels/cpu/column_strips.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/normalize.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

constexpr float kLowest = -std::numeric_limits<float>::infinity();

HWY_INLINE Vec softmax_term(Vec x, Vec largest) { return exp_in_range(larger(splat(kSoftmaxFloor), x - largest)); }

// The sum of term(offset, lanes) over a row, in stretches, so that rounding does not grow with the row's length.
template <typename Term>
HWY_INLINE float sum_row(int64_t length, Term term) {
  constexpr int64_t kStretch = 128 * kLanes;
  double total = 0;
  for (int64_t first = 0; first < length; first += kStretch) {
    Vec sum = splat(0);
    for_vectors(std::min(kStretch, length - first), [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
      sum = sum + first_lanes(term(first + at, lanes), lanes, splat(0));
    });
    total += sum_of(sum);
  }
  return static_cast<float>(total);
}

void softmax_row(const float* input, int64_t length, float* output) {
  Vec largest = splat(kLowest);
  for_vectors(length, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
    largest = larger(first_lanes(load(input + at, lanes), lanes, largest), largest);
  });
  largest = hn::MaxOfLanes(kFloats, largest);
  const Vec factor = splat(1 / sum_row(length, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
                             const Vec term = softmax_term(load(input + at, lanes), largest);
                             store(term, output + at, lanes);
                             return term;
                           }));
  for_vectors(length, [&](int64_t at, int64_t lanes)
                          PIROGUE_LAMBDA { store(load(output + at, lanes) * factor, output + at, lanes); });
}

// Softmax down `count` neighbouring columns.
void softmax_columns(const float* input, int64_t length, int64_t stride, int64_t count, float* output) {
  for_vectors(count, [&](int64_t first, int64_t lanes) PIROGUE_LAMBDA {
    const int64_t end = first + length * stride;
    Vec largest = splat(kLowest);
    for (int64_t at = first; at < end; at += stride) largest = larger(load(input + at, lanes), largest);
    Vec sum = splat(0);
    for (int64_t at = first; at < end; at += stride) {
      const Vec term = softmax_term(load(input + at, lanes), largest);
      store(term, output + at, lanes);
      sum = sum + term;
    }
    const Vec factor = splat(1) / sum;
    for (int64_t at = first; at < end; at += stride) store(load(output + at, lanes) * factor, output + at, lanes);
  });
}

void normalize_row(const float* input, int64_t length, float epsilon, const float* scale, const float* shift,
                   float* output) {
  const auto count = static_cast<float>(length);
  const Vec mean =
      splat(sum_row(length, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA { return load(input + at, lanes); }) / count);
  const float squares = sum_row(length, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
    const Vec centred = load(input + at, lanes) - mean;
    return centred * centred;
  });
  const Vec factor = splat(1 / std::sqrt(squares / count + epsilon));
  for_vectors(length, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
    const Vec standard = (load(input + at, lanes) - mean) * factor;
    store(hn::MulAdd(standard, load(scale + at, lanes), load(shift + at, lanes)), output + at, lanes);
  });
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pirogue::cpu {

void softmax(AroundAxis sizes, const float* input, float* output, ThreadPool& pool) {
  for_column_strips(sizes, pool, [&](int64_t outer, int64_t column, int64_t columns) {
    const int64_t at = outer * sizes.length * sizes.inner + column;
    if (sizes.inner == 1) return PIROGUE_DISPATCH(softmax_row)(input + at, sizes.length, output + at);
    PIROGUE_DISPATCH(softmax_columns)(input + at, sizes.length, sizes.inner, columns, output + at);
  });
}

void normalize(int64_t rows, int64_t length, float epsilon, const float* input, const float* scale, const float* shift,
               float* output, ThreadPool& pool) {
  pool.for_ranges(rows, length + 40, [&](int64_t begin, int64_t end) {
    for (int64_t at = begin * length; at < end * length; at += length) {
      PIROGUE_DISPATCH(normalize_row)(input + at, length, epsilon, scale, shift, output + at);
    }
  });
}

}  // namespace pirogue::cpu
#endif
