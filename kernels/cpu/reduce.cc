#include "kernels/cpu/reduce.h"

#include <algorithm>
#include <array>

#include "kernels/cpu/column_strips.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/reduce.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

template <Reduction kReduction>
HWY_INLINE Vec combine(Vec a, Vec b) {
  if constexpr (kReduction == Reduction::kSum) return a + b;
  if constexpr (kReduction == Reduction::kProduct) return a * b;
  return kReduction == Reduction::kMax ? maximum(a, b) : minimum(a, b);
}

template <Reduction kReduction>
HWY_INLINE void reduce_columns(const float* input, int64_t rows, int64_t columns, float* output) {
  for_vectors(columns,
              [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA { store(load(input + at, lanes), output + at, lanes); });
  int64_t row = 1;
  for (; row + 4 <= rows; row += 4) {
    const float* from = input + row * columns;
    for_vectors(columns, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
      const Vec upper = combine<kReduction>(load(from + at, lanes), load(from + columns + at, lanes));
      const Vec lower = combine<kReduction>(load(from + 2 * columns + at, lanes), load(from + 3 * columns + at, lanes));
      store(combine<kReduction>(load(output + at, lanes), combine<kReduction>(upper, lower)), output + at, lanes);
    });
  }
  for (; row < rows; ++row) {
    for_vectors(columns, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
      store(combine<kReduction>(load(output + at, lanes), load(input + row * columns + at, lanes)), output + at, lanes);
    });
  }
}

// One long column is reduced as a matrix two vectors wide, and then across.
template <Reduction kReduction>
void reduce_matrix(const float* input, int64_t rows, int64_t columns, float* output) {
  if (columns > 1) return reduce_columns<kReduction>(input, rows, columns, output);
  constexpr int64_t kWidth = 2 * kLanes;
  const int64_t whole = rows - rows % kWidth;
  std::array<float, kWidth> partial{};
  Vec result = splat(input[rows - 1]);
  int64_t left = rows - 1;
  if (whole > 0) {
    reduce_columns<kReduction>(input, whole / kWidth, kWidth, partial.data());
    result = splat(partial[0]);
    for (int64_t i = 1; i < kWidth; ++i) result = combine<kReduction>(result, splat(partial[i]));
    left = rows;
  }
  for (int64_t i = whole; i < left; ++i) result = combine<kReduction>(result, splat(input[i]));
  *output = hn::GetLane(result);
}

// Of `columns` neighbouring columns. Multiplying by `sign` turns the smallest into the largest.
void place_of_largest(const float* input, int64_t rows, int64_t stride, int64_t columns, float sign, int64_t* output) {
  if (stride == 1) {
    Vec best = splat(sign * input[0]);
    for_vectors(rows, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
      best = larger(first_lanes(load(input + at, lanes) * splat(sign), lanes, best), best);
    });
    const float* found = std::find(input, input + rows, sign * hn::GetLane(hn::MaxOfLanes(kFloats, best)));
    *output = found == input + rows ? 0 : found - input;
    return;
  }
  for_vectors(columns, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
    Vec best = load(input + at, lanes) * splat(sign);
    Vec place = splat(0);
    for (int64_t row = 1; row < rows; ++row) {
      const Vec candidate = load(input + row * stride + at, lanes) * splat(sign);
      place = hn::IfThenElse(hn::Gt(candidate, best), splat(static_cast<float>(row)), place);
      best = larger(candidate, best);
    }
    float places[kLanes];
    store(place, places);
    for (int64_t i = 0; i < std::min(lanes, kLanes); ++i) output[at + i] = static_cast<int64_t>(places[i]);
  });
}

auto reducer(Reduction reduction) {
  return std::array{reduce_matrix<Reduction::kSum>, reduce_matrix<Reduction::kProduct>, reduce_matrix<Reduction::kMax>,
                    reduce_matrix<Reduction::kMin>}[static_cast<size_t>(reduction)];
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pirogue::cpu {

void reduce(Reduction reduction, AroundAxis sizes, const float* input, float* output, ThreadPool& pool) {
  const auto reduce_matrix = PIROGUE_DISPATCH(reducer)(reduction);
  // Long axes are reduced in stretches, level by level, which spreads the work and keeps rounding small.
  const int64_t stretch = sizes.inner == 1 ? 8192 : 256;
  thread_local std::array<GrowingBuffer, 2> buffers;
  for (size_t level = 0; input != output; ++level) {
    const int64_t stretches = ceil_div(sizes.length, stretch);
    float* const target =
        stretches == 1 ? output : buffers[level % 2].reserve<float>(sizes.outer * stretches * sizes.inner);
    const int64_t cycles = std::min(stretch, sizes.length) * sizes.inner / 6 + 20;
    pool.for_ranges(sizes.outer * stretches, cycles, [&](int64_t begin, int64_t end) {
      for (int64_t index = begin; index < end; ++index) {
        const int64_t first = index % stretches * stretch;
        reduce_matrix(input + (index / stretches * sizes.length + first) * sizes.inner,
                      std::min(stretch, sizes.length - first), sizes.inner, target + index * sizes.inner);
      }
    });
    input = target;
    sizes.length = stretches;
  }
}

void arg_reduce(Reduction reduction, AroundAxis sizes, const float* input, int64_t* output, ThreadPool& pool) {
  for_column_strips(sizes, pool, [&](int64_t outer, int64_t column, int64_t columns) {
    PIROGUE_DISPATCH(place_of_largest)
    (input + outer * sizes.length * sizes.inner + column, sizes.length, sizes.inner, columns,
     reduction == Reduction::kMax ? 1.0F : -1.0F, output + outer * sizes.inner + column);
  });
}

}  // namespace pirogue::cpu
#endif
