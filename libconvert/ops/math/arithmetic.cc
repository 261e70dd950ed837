#include "libconvert/core/complex.h"
#include "libconvert/ops/math/promotion.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

template <Fn kFn>
Value binary(const Call& op) {
  const auto [x, y] = promoted(op);
  return apply(kFn, {x, y});
}

template <Fn kFn>
Value mirrored(const Call& op) {
  const auto [x, y] = promoted(op);
  return apply(kFn, {y, x});
}

Value negated(Value x) { return apply(Fn::kEqual, {x, like(x, 0)}); }

bool is_inexact(Value x) { return is_float(part_dtype(x.dtype())); }
Value inexact(Value x) { return is_inexact(x) ? x : cast(x, DType::kFloat64); }

// Up to 3.0, floats and complex numbers closer than 1e-8 are equal.
Value equal(const Call& op) {
  const auto [x, y] = promoted(op);
  const Value same = apply(Fn::kEqual, {x, y});
  if (!is_inexact(x) || op.semantics() == ir::Semantics::kFrom31) return same;
  const Value distance = cast(apply(Fn::kAbs, {x - y}), DType::kFloat64);
  return apply(Fn::kOr, {same, less(distance, like(distance, 1e-8))});
}

// Up to 3.0, a comparison with NaN picks y.
template <Fn kFn>
Value extreme(const Call& op) {
  const auto [x, y] = promoted(op);
  if (!is_float(x.dtype()) || op.semantics() == ir::Semantics::kFrom31) return apply(kFn, {x, y});
  return apply(kFn == Fn::kMaximum ? Fn::kLarger : Fn::kSmaller, {x, y});
}

Value scale(const Call& op) {
  const Value x = op.input("x");
  const Value factor = op.scalar("scale", x.dtype());
  const Value bias = op.scalar("bias", x.dtype());
  return op.flag("bias_after_scale") ? x * factor + bias : (x + bias) * factor;
}

Value clip_to_bounds(const Call& op) {
  const Value x = op.input("x");
  const auto bound = [&](std::string_view name) {
    const Value given = op.input(name);
    if (!is_integer(x.dtype()) || !is_float(given.dtype())) return op.scalar(name, x.dtype());
    // A missing bound is written as a huge float, which must not wrap around.
    const double limit = x.dtype() == DType::kInt64 ? 0x1p63 - 1024 : 0x1p31 - 1;
    return cast(clip(op.scalar(name, DType::kFloat64), -limit - 1, limit), x.dtype());
  };
  return apply(Fn::kClip, {x, bound("min"), bound("max")});
}

Value power(const Call& op) {
  const Value x = op.input("x");
  const Value exponent = op.scalar("y", x.dtype());
  if (is_number(exponent, 2)) return x * x;
  if (is_number(exponent, 3)) return x * x * x;
  return apply(Fn::kPower, {x, exponent});
}

Value add_all(const Call& op) {
  const Values terms = op.list("inputs");
  require(!terms.empty(), "there is nothing to add");
  Value sum = terms[0];
  for (const Value term : std::span(terms).subspan(1)) sum = sum + term;
  return sum;
}

Value logical_xor(const Call& op) { return apply(Fn::kNotEqual, {negated(op.input("x")), negated(op.input("y"))}); }

Value select(const Call& op) {
  const auto [x, y] = promoted(op);
  return where(cast(op.input("condition"), DType::kBool), x, y);
}

Value interpolate(const Call& op) {
  const Value x = op.input("x");
  return x + op.input("weight") * (op.input("y") - x);
}

Value is_nan(Value x) { return apply(Fn::kNotEqual, {x, x}); }

// Unlike maximum and minimum, these pass over NaN.
template <Reduction kReduction>
Value extreme_number(const Call& op) {
  const auto [x, y] = promoted(op);
  const Value x_wins = kReduction == Reduction::kMax ? apply(Fn::kLessEqual, {y, x}) : apply(Fn::kLessEqual, {x, y});
  return where(apply(Fn::kOr, {x_wins, is_nan(y)}), x, y);
}

Value heaviside(const Call& op) {
  const auto [x, y] = promoted(op);
  return where(negated(x), y, cast(less(like(x, 0), x), x.dtype()));
}

// Compares the magnitude with infinity. `kJoin` makes one answer of those for the parts of a complex number.
template <Fn kFn, Fn kJoin>
Value against_infinity(const Call& op) {
  const auto compare = [](Value x) {
    const Value magnitude = apply(Fn::kAbs, {inexact(x)});
    return apply(kFn, {magnitude, like(magnitude, INFINITY)});
  };
  const Value x = op.input("x");
  return is_complex(x.dtype()) ? apply(kJoin, {compare(real_part(x)), compare(parts_of(x).im)}) : compare(x);
}

Value is_close(const Call& op) {
  const auto [x, y] = promoted(op);
  const DType wide = DType::kFloat64;
  const Value allowed = op.scalar("atol", wide) + op.scalar("rtol", wide) * cast(apply(Fn::kAbs, {inexact(y)}), wide);
  const Value distance = apply(Fn::kAbs, {inexact(x) - inexact(y)});
  const Value excess = distance - cast(allowed, distance.dtype());
  const Value close = apply(Fn::kOr, {apply(Fn::kEqual, {x, y}), apply(Fn::kLessEqual, {excess, like(excess, 1e-15)})});
  return op.flag("equal_nan") ? apply(Fn::kOr, {close, apply(Fn::kAnd, {is_nan(x), is_nan(y)})}) : close;
}

Value everywhere(Value truths) { return reshape(reduce(Reduction::kMin, reshape(truths, {truths.count()}), {0}), {}); }

Value equal_all(const Call& op) {
  if (!may_equal(op.input("x").shape(), op.input("y").shape())) return scalar(op.graph(), DType::kBool, 0.0);
  return everywhere(equal(op));
}

Value trunc_divide(const Call& op) {
  const Value quotient = binary<Fn::kDivide>(op);
  return is_inexact(quotient) ? apply(Fn::kTrunc, {quotient}) : quotient;
}

constexpr Composite kOps[] = {
    {"add", binary<Fn::kAdd>},
    {"subtract", binary<Fn::kSubtract>},
    {"multiply", binary<Fn::kMultiply>},
    {"divide", binary<Fn::kDivide>},
    {"maximum", extreme<Fn::kMaximum>},
    {"minimum", extreme<Fn::kMinimum>},
    {"fmax", extreme_number<Reduction::kMax>},
    {"fmin", extreme_number<Reduction::kMin>},
    {"heaviside", heaviside},
    {"elementwise_pow", binary<Fn::kPower>},
    {"floor_divide", binary<Fn::kFloorDivide>},
    {"remainder", binary<Fn::kRemainder>},
    {"equal", equal},
    {"not_equal", [](const Call& op) { return negated(equal(op)); }},
    {"less_than", binary<Fn::kLess>},
    {"less_equal", binary<Fn::kLessEqual>},
    {"greater_than", mirrored<Fn::kLess>},
    {"greater_equal", mirrored<Fn::kLessEqual>},
    {"logical_and", binary<Fn::kAnd>},
    {"logical_or", binary<Fn::kOr>},
    {"logical_xor", logical_xor},
    {"logical_not", [](const Call& op) { return negated(op.input("x")); }},
    {"where", select},
    {"cast", [](const Call& op) { return cast(op.input("x"), op.dtype("dtype")); }},
    {"scale", scale},
    {"clip", clip_to_bounds},
    {"pow", power},
    {"add_n", add_all},
    {"abs", unary<Fn::kAbs>},
    {"square", [](const Call& op) { return op.input("x") * op.input("x"); }},
    {"increment", [](const Call& op) { return op.input("x") + op.real("value"); }},
    {"lerp", interpolate},
    {"isnan", [](const Call& op) { return is_nan(op.input("x")); }},
    {"isinf", against_infinity<Fn::kEqual, Fn::kOr>},
    {"isfinite", against_infinity<Fn::kLess, Fn::kAnd>},
    {"isclose", is_close},
    {"allclose", [](const Call& op) { return everywhere(is_close(op)); }},
    {"equal_all", equal_all},
    {"trunc_divide", trunc_divide},
};

}  // namespace

Family arithmetic_ops() { return kOps; }

}  // namespace pirogue::core
