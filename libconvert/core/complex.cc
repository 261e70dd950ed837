#include "libconvert/core/complex.h"

namespace pirogue::core {
namespace {

void require_same_dtype(Value a, Value b) {
  require(a.dtype() == b.dtype(), "the operands {} and {} differ in dtype", a.type(), b.type());
}

Cartesian cast_parts(Cartesian z, DType dtype) { return {cast(z.re, dtype), cast(z.im, dtype)}; }

// The formulas take several steps, so complex64 goes through them with the range and digits of complex128.
Cartesian wide_parts(Value z) { return cast_parts(parts_of(z), DType::kFloat64); }
Value narrowed(Cartesian z, DType dtype) { return from_parts(cast_parts(z, part_dtype(dtype))); }

Cartesian power(Cartesian base, Cartesian exponent) {
  const Cartesian result = *complex_function(Fn::kExp, exponent * *complex_function(Fn::kLog, base));
  const Value zero = like(base.re, 0);
  const Value vanishes = apply(Fn::kAnd, {apply(Fn::kEqual, {modulus(base), zero}), less(zero, exponent.re)});
  return {where(vanishes, zero, result.re), where(vanishes, zero, result.im)};
}

}  // namespace

Value to_pairs(Value z) {
  require(is_complex(z.dtype()), "complex numbers are needed, not {}", z.type());
  TensorType type = pairs_type(z.type());
  if (z.as<Bitcast>() != nullptr && z.input().type() == type) return z.input();
  return make(Bitcast{type.dtype, std::move(type.shape)}, {z});
}

Value from_pairs(Value pairs) {
  require(pairs.dtype() == DType::kFloat32 || pairs.dtype() == DType::kFloat64,
          "complex numbers are made of float32 or float64, not {}", pairs.dtype());
  require(pairs.rank() > 0 && may_equal(pairs.dim(-1), 2), "the last axis of {} does not hold pairs", pairs.shape());
  const DType dtype = pairs.dtype() == DType::kFloat32 ? DType::kComplex64 : DType::kComplex128;
  return make(Bitcast{dtype, {pairs.shape().begin(), pairs.shape().end() - 1}}, {pairs});
}

Cartesian parts_of(Value z) {
  if (!is_complex(z.dtype())) return {z, like(z, 0)};
  const Value pairs = to_pairs(z);
  // Parts that have just been joined are used as they were, so that a chain of ops interleaves only its result.
  const bool is_joined = pairs.as<Concat>() != nullptr && pairs->inputs.size() == 2 && pairs.input(0).dim(-1) == 1 &&
                         pairs.input(1).dim(-1) == 1;
  const auto part = [&](int64_t index) {
    return squeeze(is_joined ? pairs.input(index) : slice(pairs, -1, index, 1), -1);
  };
  return {part(0), part(1)};
}

Value from_parts(Cartesian z) {
  const Shape shape = (z.re + z.im).shape();
  return from_pairs(concat({unsqueeze(broadcast(z.re, shape), -1), unsqueeze(broadcast(z.im, shape), -1)}, -1));
}

Value conjugate(Value z) { return is_complex(z.dtype()) ? from_parts({real_part(z), parts_of(z).im * -1}) : z; }

Cartesian operator*(Cartesian a, Cartesian b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

// Smith's method: the divisor is scaled by its larger part, so that no square overflows.
Cartesian operator/(Cartesian a, Cartesian b) {
  const Value is_steep = less(apply(Fn::kAbs, {b.re}), apply(Fn::kAbs, {b.im}));
  const Value ratio = where(is_steep, b.re, b.im) / where(is_steep, b.im, b.re);
  const Value one = like(ratio, 1);
  const Cartesian scaled_conjugate{where(is_steep, ratio, one), where(is_steep, one, ratio) * -1};
  const Cartesian numerator = a * scaled_conjugate;
  const Value denominator = (b * scaled_conjugate).re;
  return {numerator.re / denominator, numerator.im / denominator};
}

Value modulus(Cartesian z) {
  const Values sizes{apply(Fn::kAbs, {z.re}), apply(Fn::kAbs, {z.im})};
  const Value larger = apply(Fn::kMaximum, sizes);
  const Value ratio = apply(Fn::kMinimum, sizes) / where(less(like(larger, 0), larger), larger, like(larger, 1));
  const Value infinity = like(larger, INFINITY);
  const Value is_infinite =
      apply(Fn::kOr, {apply(Fn::kEqual, {sizes[0], infinity}), apply(Fn::kEqual, {sizes[1], infinity})});
  return where(is_infinite, infinity, larger * apply(Fn::kSqrt, {ratio * ratio + 1}));
}

Value complex_apply(Fn fn, const Values& operands) {
  const Value z = operands.back();
  Values reals;
  Values imaginaries;
  for (const Value operand : operands) {
    const bool is_condition = fn == Fn::kWhere && reals.empty();
    if (!is_condition) require_same_dtype(operand, z);
    const Cartesian parts = is_condition ? Cartesian{operand, operand} : parts_of(operand);
    reals.push_back(parts.re);
    imaginaries.push_back(parts.im);
  }
  switch (fn) {
    case Fn::kIdentity: return z;
    case Fn::kAdd:
    case Fn::kSubtract:
    case Fn::kRoundAway:
    case Fn::kRoundEven:
    case Fn::kWhere: return from_parts({apply(fn, reals), apply(fn, imaginaries)});
    case Fn::kEqual: return apply(Fn::kAnd, {apply(fn, reals), apply(fn, imaginaries)});
    case Fn::kNotEqual: return apply(Fn::kOr, {apply(fn, reals), apply(fn, imaginaries)});
    case Fn::kAnd:
    case Fn::kOr: return apply(fn, {cast(operands[0], DType::kBool), cast(z, DType::kBool)});
    case Fn::kMultiply: return from_parts(parts_of(operands[0]) * parts_of(z));
    case Fn::kDivide: return from_parts(parts_of(operands[0]) / parts_of(z));
    case Fn::kPower: return narrowed(power(wide_parts(operands[0]), wide_parts(z)), z.dtype());
    case Fn::kAbs: return modulus(parts_of(z));
    default: break;
  }
  const std::optional<Cartesian> result = complex_function(fn, wide_parts(z));
  if (!result) throw Unsupported("'{}' on {} is not supported", fn, z.dtype());
  return narrowed(*result, z.dtype());
}

Value complex_cast(Value x, DType dtype) {
  const Cartesian z = parts_of(x);
  if (is_complex(dtype)) return narrowed(z, dtype);
  return dtype == DType::kBool ? apply(Fn::kOr, {z.re, z.im}) : cast(z.re, dtype);
}

Value complex_reduce(Reduction reduction, Value z, const Ints& axes) {
  if (reduction == Reduction::kSum) return from_pairs(reduce(reduction, to_pairs(z), axes));
  for (const int64_t axis : axes) {
    // The leading 1 is the product of an empty axis.
    z = slice(complex_scan(reduction, pad(z, axis, 1, 0, like(z, 1)), axis), axis, z.dim(axis), 1);
  }
  return z;
}

Value complex_scan(Reduction reduction, Value z, int64_t axis) {
  if (reduction == Reduction::kSum) return from_pairs(make(Scan{reduction, axis}, {to_pairs(z)}));
  if (reduction != Reduction::kProduct) throw Unsupported("'{}' on {} is not supported", reduction, z.dtype());
  if (!z.dim(axis).known()) return unknown(*z->graph, z.type());
  // Each round doubles the number of factors that an entry has taken in.
  const int64_t length = z.dim(axis).value();
  for (int64_t done = 1; done < length; done *= 2) {
    const Value rest = slice(z, axis, done, length - done) * slice(z, axis, 0, length - done);
    z = concat({slice(z, axis, 0, done), rest}, axis);
  }
  return z;
}

Value complex_matmul(Value a, Value b) {
  require_same_dtype(a, b);
  const Cartesian x = parts_of(a);
  const Cartesian y = parts_of(b);
  return from_parts({matmul(x.re, y.re) - matmul(x.im, y.im), matmul(x.re, y.im) + matmul(x.im, y.re)});
}

}  // namespace pirogue::core
