#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// Paddle's Python side inserts casts, but leaves them out between two floats, and for a 0-d operand.
std::pair<Value, Value> promoted(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  if (x.dtype() == y.dtype()) return {x, y};
  DType dtype = std::max(x.dtype(), y.dtype());
  if (is_float(x.dtype()) == is_float(y.dtype()) && (x.rank() == 0) != (y.rank() == 0)) {
    dtype = x.rank() == 0 ? y.dtype() : x.dtype();
  } else if (is_float(x.dtype()) && is_float(y.dtype())) {
    dtype = std::max(dtype, DType::kFloat32);
  }
  return {cast(x, dtype), cast(y, dtype)};
}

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

// Up to 3.0, floats closer than 1e-8 are equal.
Value equal(const Call& op) {
  const auto [x, y] = promoted(op);
  const Value same = apply(Fn::kEqual, {x, y});
  if (!is_float(x.dtype()) || op.semantics() == ir::Semantics::kFrom31) return same;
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

// These take integers too, and give float32 for them.
template <Fn kFn>
Value real_function(const Call& op) {
  const Value x = op.input("x");
  return apply(kFn, {is_integer(x.dtype()) ? cast(x, DType::kFloat32) : x});
}

template <Fn kFn>
Value rounding(const Call& op) {
  const Value x = op.input("x");
  return is_integer(x.dtype()) ? x : apply(kFn, {x});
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

constexpr Composite kOps[] = {
    {"add", binary<Fn::kAdd>},
    {"subtract", binary<Fn::kSubtract>},
    {"multiply", binary<Fn::kMultiply>},
    {"divide", binary<Fn::kDivide>},
    {"maximum", extreme<Fn::kMaximum>},
    {"minimum", extreme<Fn::kMinimum>},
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
    {"exp", real_function<Fn::kExp>},
    {"log", real_function<Fn::kLog>},
    {"sqrt", real_function<Fn::kSqrt>},
    {"rsqrt", [](const Call& op) { return 1 / real_function<Fn::kSqrt>(op); }},
    {"square", [](const Call& op) { return op.input("x") * op.input("x"); }},
    {"reciprocal", [](const Call& op) { return 1 / real_function<Fn::kIdentity>(op); }},
    {"floor", rounding<Fn::kFloor>},
    {"ceil", rounding<Fn::kCeil>},
    {"sin", real_function<Fn::kSin>},
    {"cos", real_function<Fn::kCos>},
    {"erf", real_function<Fn::kErf>},
};

}  // namespace

Family arithmetic_ops() { return kOps; }

}  // namespace pirogue::core
