// The float vector of the instruction set being compiled, and ways to work on arrays of any length with it.
#if defined(PIROGUE_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PIROGUE_VECTOR_INL_H
#undef PIROGUE_VECTOR_INL_H
#else
#define PIROGUE_VECTOR_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "kernels/cpu/simd/isa.h"

// Arrays of accumulators stay in registers only if every loop over them is unrolled and every lambda inlined.
#define PIROGUE_UNROLL _Pragma("GCC unroll 32")
#define PIROGUE_LAMBDA HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr int64_t kLanes = hn::MaxLanes(kFloats);
using Vec = hn::Vec<hn::ScalableTag<float>>;

HWY_INLINE Vec splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vec load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void store(Vec value, float* to) { hn::StoreU(value, kFloats, to); }

// Loads the first `count` lanes and zeros the others, without touching their memory.
HWY_INLINE Vec load(const float* from, int64_t count) {
  if (HWY_LIKELY(count == kLanes)) return load(from);
#if HWY_TARGET == HWY_AVX3
  return hn::MaskedLoad(hn::FirstN(kFloats, count), kFloats, from);
#elif HWY_TARGET == HWY_AVX2
  // Highway's MaskedLoad reads the whole vector here.
  return Vec{_mm256_maskload_ps(from, _mm256_castps_si256(hn::FirstN(kFloats, count).raw))};
#else
  float lanes[kLanes] = {};
  for (int64_t i = 0; i < std::min(count, kLanes); ++i) std::memcpy(lanes + i, from + i, sizeof(float));
  return load(lanes);
#endif
}

template <typename Tag>
HWY_INLINE void store_by_halves(Tag tag, hn::Vec<Tag> value, float* to, int64_t count) {
  if constexpr (constexpr int64_t kHalf = hn::MaxLanes(Tag()) / 2; kHalf > 0) {
    const hn::Half<Tag> half;
    auto rest = LowerHalf(half, value);
    if ((count & kHalf) != 0) {
      StoreU(rest, half, to);
      rest = UpperHalf(half, value);
      to += kHalf;
    }
    store_by_halves(half, rest, to, count);
  }
  (void)tag;
}

HWY_INLINE void store(Vec value, float* to, int64_t count) {
  if (HWY_LIKELY(count == kLanes)) return store(value, to);
#if HWY_TARGET == HWY_AVX3
  hn::BlendedStore(value, hn::FirstN(kFloats, count), kFloats, to);
#else
  store_by_halves(kFloats, value, to, count);  // AVX2's masked store is microcoded on AMD
#endif
}

// Calls body(offset, lanes) over [0, count). The full vectors get code of their own, free of masks.
template <typename Body>
HWY_INLINE void for_vectors(int64_t count, Body body) {
  int64_t offset = 0;
  for (; offset + kLanes <= count; offset += kLanes) body(offset, kLanes);
  if (offset < count) body(offset, count - offset);
}

HWY_INLINE float sum_of(Vec value) { return hn::GetLane(hn::SumOfLanes(kFloats, value)); }

// `value` in the first `count` lanes and `filler` in the others.
HWY_INLINE Vec first_lanes(Vec value, int64_t count, Vec filler) {
  return count == kLanes ? value : hn::IfThenElse(hn::FirstN(kFloats, count), value, filler);
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
