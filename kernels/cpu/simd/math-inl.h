// Vector forms of the elementwise functions that models spend time in. Min and Max give their second operand when
// either is NaN, and the order of operands below relies on it.
#if defined(PIROGUE_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PIROGUE_MATH_INL_H
#undef PIROGUE_MATH_INL_H
#else
#define PIROGUE_MATH_INL_H
#endif

#include "kernels/common/elementwise.h"
#include "kernels/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

// Highest power first.
template <typename... Rest>
HWY_INLINE Vec polynomial(Vec x, float leading, Rest... rest) {
  Vec sum = splat(leading);
  ((sum = hn::MulAdd(sum, x, splat(rest))), ...);
  return sum;
}

HWY_INLINE Vec larger(Vec a, Vec b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  return hn::Max(a, b);
#else
  return hn::IfThenElse(hn::Gt(a, b), a, b);
#endif
}

HWY_INLINE Vec smaller(Vec a, Vec b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  return hn::Min(a, b);
#else
  return hn::IfThenElse(hn::Lt(a, b), a, b);
#endif
}

HWY_INLINE Vec clip(Vec x, Vec low, Vec high) { return smaller(high, larger(low, x)); }
HWY_INLINE Vec relu(Vec x) { return larger(x, splat(0)); }
HWY_INLINE Vec leaky_relu(Vec x, Vec slope) { return hn::IfThenElse(hn::Gt(x, splat(0)), x, x * slope); }
HWY_INLINE Vec hardswish(Vec x) { return x * clip(hn::MulAdd(x, splat(1.0F / 6), splat(0.5F)), splat(0), splat(1)); }
HWY_INLINE Vec maximum(Vec a, Vec b) { return hn::IfThenElse(hn::IsNaN(a), a, larger(a, b)); }
HWY_INLINE Vec minimum(Vec a, Vec b) { return hn::IfThenElse(hn::IsNaN(a), a, smaller(a, b)); }

// e^x for x in [-87, 88], where the result is a normal float, and for NaN.
HWY_INLINE Vec exp_in_range(Vec x) {
  // Adding this rounds to an integer, and leaves that integer plus the exponent's bias in the low bits.
  const Vec rounder = splat(0x1.8p23F + 127);
  const Vec shifted = hn::MulAdd(x, splat(std::numbers::log2e_v<float>), rounder);
  const Vec exponent = shifted - rounder;
  const Vec rest = hn::NegMulAdd(exponent, splat(-2.12194440e-4F), hn::NegMulAdd(exponent, splat(0.693359375F), x));
  const Vec power_of_two =
      hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<decltype(kFloats)>(), shifted)));
  return power_of_two *
         polynomial(rest, 1.3829421e-3F, 8.3747715e-3F, 4.1668359e-2F, 0.16666421F, 0.49999991F, 1.F, 1.F);
}

HWY_INLINE Vec exp(Vec x) {
  // Squaring reaches the subnormals and infinity, at the price of one more rounding.
  const Vec root = exp_in_range(clip(x * splat(0.5F), splat(-60), splat(60)));
  return root * root;
}

HWY_INLINE Vec sigmoid(Vec x) {
  const Vec quotient = splat(1) / (splat(1) + exp_in_range(clip(hn::Neg(x), splat(-87), splat(88))));
  return hn::IfThenZeroElse(hn::Lt(x, splat(-88)), quotient);
}

HWY_INLINE Vec swish(Vec x) { return x * sigmoid(x); }

HWY_INLINE Vec gelu_tanh(Vec x) {
  return x * sigmoid(x * polynomial(x * x, static_cast<float>(kGeluCubic), static_cast<float>(kGeluLinear)));
}

HWY_INLINE Vec tanh(Vec x) {
  const Vec size = hn::Abs(x);
  const Vec far = splat(1) - splat(2) / (splat(1) + exp_in_range(smaller(splat(40), size + size)));
  // Near zero that form cancels, and the Taylor series takes over.
  const Vec near = size * polynomial(x * x, 62.0F / 2835, -17.0F / 315, 2.0F / 15, -1.0F / 3, 1.0F);
  return hn::CopySignToAbs(hn::IfThenElse(hn::Lt(size, splat(0.3F)), near, far), x);
}

// The normal distribution's tail is formula 26.2.17 of Abramowitz and Stegun, good to 7.5e-8.
HWY_INLINE Vec gelu(Vec x) {
  const Vec t = splat(1) / hn::MulAdd(hn::Abs(x), splat(0.2316419F), splat(1));
  const Vec exponent = hn::MulAdd(x * splat(-0.5F), x, splat(-0.91893853F));  // of the density
  const Vec series = t * polynomial(t, 1.330274429F, -1.821255978F, 1.781477937F, -0.356563782F, 0.319381530F);
  const Vec tail =
      hn::IfThenZeroElse(hn::Lt(exponent, splat(-80)), exp_in_range(larger(splat(-80), exponent)) * series);
  return x * hn::IfThenElse(hn::Lt(x, splat(0)), tail, splat(1) - tail);
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
