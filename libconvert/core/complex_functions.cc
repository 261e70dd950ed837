// The sign of a zero picks the side of a branch cut, so these formulas negate by multiplying, and never subtract from
// 0.
#include "libconvert/core/complex.h"

namespace pirogue::core {
namespace {

Value of(Fn fn, Value x) { return apply(fn, {x}); }
Value with_sign_of(Value x, Value sign) { return apply(Fn::kCopySign, {x, sign}); }
Value angle_of(Value y, Value x) { return apply(Fn::kAtan2, {y, x}); }

Cartesian operator+(Cartesian z, double number) { return {z.re + number, z.im}; }
Cartesian operator*(Cartesian z, double number) { return {z.re * number, z.im * number}; }
Cartesian conjugated(Cartesian z) { return {z.re, z.im * -1}; }
Cartesian times_i(Cartesian z) { return {z.im * -1, z.re}; }
Cartesian over_i(Cartesian z) { return {z.im, z.re * -1}; }

// A real argument keeps a real result even where `size` has overflowed.
Value times_sine(Value size, Value angle) {
  const Value is_real = apply(Fn::kEqual, {angle, like(angle, 0)});
  constexpr double kLargest = std::numeric_limits<double>::max();
  return where(is_real, clip(size, -kLargest, kLargest), size) * of(Fn::kSin, angle);
}

Cartesian exp(Cartesian z) {
  const Value size = of(Fn::kExp, z.re);
  return {size * of(Fn::kCos, z.im), times_sine(size, z.im)};
}

Cartesian expm1(Cartesian z) {
  const Value half_sine = of(Fn::kSin, z.im / 2);
  return {of(Fn::kExpm1, z.re) * of(Fn::kCos, z.im) - half_sine * half_sine * 2, exp(z).im};
}

// `excess` is z.re - 1. Near 1 it has digits that the modulus would lose.
Cartesian log(Cartesian z, Value excess) {
  const Value size = modulus(z);
  const Value is_near_one = less(of(Fn::kAbs, size - 1), like(size, 0.25));
  const Value close_up = of(Fn::kLog1p, excess * (excess + 2) + z.im * z.im) / 2;
  return {where(is_near_one, close_up, of(Fn::kLog, size)), angle_of(z.im, z.re)};
}

Cartesian log(Cartesian z) { return log(z, z.re - 1); }
Cartesian log1p(Cartesian z) { return log(z + 1, z.re); }

Cartesian sqrt(Cartesian z) {
  const Value zero = like(z.re, 0);
  const Value larger = of(Fn::kSqrt, of(Fn::kAbs, z.re) / 2 + modulus(z) / 2);
  const Value smaller = of(Fn::kAbs, z.im) / where(less(zero, larger), larger * 2, like(larger, 1));
  const Value is_left = less(z.re, zero);
  return {where(is_left, smaller, larger), with_sign_of(where(is_left, larger, smaller), z.im)};
}

Cartesian sinh(Cartesian z) {
  return {of(Fn::kSinh, z.re) * of(Fn::kCos, z.im), times_sine(of(Fn::kCosh, z.re), z.im)};
}
Cartesian cosh(Cartesian z) {
  return {of(Fn::kCosh, z.re) * of(Fn::kCos, z.im), times_sine(of(Fn::kSinh, z.re), z.im)};
}

// This, asin, acos and acosh are Kahan's formulas, which do not cancel near poles and branch points.
Cartesian tanh(Cartesian z) {
  constexpr double kSaturated = 300;  // the result has long been 1, and the squares do not overflow yet
  const Value re = clip(z.re, -kSaturated, kSaturated);
  const Value tangent = of(Fn::kTan, z.im);
  const Value weighted_sinh = (tangent * tangent + 1) * of(Fn::kSinh, re);
  const Value denominator = weighted_sinh * of(Fn::kSinh, re) + 1;
  return {weighted_sinh * of(Fn::kCosh, re) / denominator, tangent / denominator};
}

Cartesian asin(Cartesian z) {
  const Cartesian below = sqrt(z * -1 + 1);
  const Cartesian above = sqrt(z + 1);
  return {angle_of(z.re, (below * above).re), of(Fn::kAsinh, (conjugated(below) * above).im)};
}

Cartesian acos(Cartesian z) { return {angle_of(sqrt(z * -1 + 1).re, sqrt(z + 1).re) * 2, asin(z).im * -1}; }

Cartesian acosh(Cartesian z) {
  const Cartesian angle = acos(z);
  return {of(Fn::kAbs, angle.im), with_sign_of(angle.re, z.im)};
}

Cartesian atanh(Cartesian z) {
  const Cartesian above = log1p(z);
  const Cartesian below = log1p(z * -1);
  return Cartesian{above.re - below.re, above.im - below.im} * 0.5;
}

// It is exp(z) / (1 + exp(z)) to the left of the imaginary axis, so that no power overflows.
Cartesian sigmoid(Cartesian z) {
  const Value zero = like(z.re, 0);
  const Value one = like(z.re, 1);
  const Value is_left = less(z.re, zero);
  const Value sign = where(is_left, one, like(one, -1));
  const Cartesian small = exp({z.re * sign, z.im * sign});
  return Cartesian{where(is_left, small.re, one), where(is_left, small.im, zero)} / (small + 1);
}

}  // namespace

std::optional<Cartesian> complex_function(Fn fn, Cartesian z) {
  switch (fn) {
    case Fn::kSqrt: return sqrt(z);
    case Fn::kExp: return exp(z);
    case Fn::kExpm1: return expm1(z);
    case Fn::kLog: return log(z);
    case Fn::kLog1p: return log1p(z);
    case Fn::kLog2: return log(z) * std::numbers::log2e;
    case Fn::kLog10: return log(z) * std::numbers::log10e;
    case Fn::kSinh: return sinh(z);
    case Fn::kCosh: return cosh(z);
    case Fn::kTanh: return tanh(z);
    case Fn::kSin: return over_i(sinh(times_i(z)));
    case Fn::kCos: return cosh(times_i(z));
    case Fn::kTan: return over_i(tanh(times_i(z)));
    case Fn::kAsin: return asin(z);
    case Fn::kAcos: return acos(z);
    case Fn::kAtan: return over_i(atanh(times_i(z)));
    case Fn::kAsinh: return over_i(asin(times_i(z)));
    case Fn::kAcosh: return acosh(z);
    case Fn::kAtanh: return atanh(z);
    case Fn::kSigmoid: return sigmoid(z);
    case Fn::kSwish: return z * sigmoid(z);
    default: return std::nullopt;
  }
}

}  // namespace pirogue::core
