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

Value bits(Value x) {
  require(!is_float(x.dtype()), "bitwise ops take integers and booleans, not {}", x.type());
  return x;
}

template <Fn kFn>
Value bitwise(const Call& op) {
  const auto [x, y] = promoted(op);
  return apply(kFn, {bits(x), y});
}

Value bitwise_not(const Call& op) {
  const Value x = bits(op.input("x"));
  return x.dtype() == DType::kBool ? negated(x) : apply(Fn::kBitXor, {x, scalar(op.graph(), x.dtype(), int64_t{-1})});
}

Value is_nan(Value x) { return apply(Fn::kNotEqual, {x, x}); }

// Compares the magnitude with infinity.
template <Fn kFn>
Value against_infinity(const Call& op) {
  const Value x = op.input("x");
  const Value magnitude = apply(Fn::kAbs, {is_float(x.dtype()) ? x : cast(x, DType::kFloat32)});
  return apply(kFn, {magnitude, like(magnitude, INFINITY)});
}

Value is_close(const Call& op) {
  const auto [x, y] = promoted(op);
  const DType wide = DType::kFloat64;
  const Value allowed = op.scalar("atol", wide) + op.scalar("rtol", wide) * apply(Fn::kAbs, {cast(y, wide)});
  const DType dtype = is_float(x.dtype()) ? x.dtype() : wide;
  const Value excess = apply(Fn::kAbs, {cast(x, dtype) - cast(y, dtype)}) - cast(allowed, dtype);
  const Value close = apply(Fn::kOr, {apply(Fn::kEqual, {x, y}), apply(Fn::kLessEqual, {excess, like(excess, 1e-15)})});
  return op.flag("equal_nan") ? apply(Fn::kOr, {close, apply(Fn::kAnd, {is_nan(x), is_nan(y)})}) : close;
}

Value everywhere(Value truths) { return reshape(reduce(Reduction::kMin, reshape(truths, {truths.count()}), {0}), {}); }

Value equal_all(const Call& op) {
  if (!may_equal(op.input("x").shape(), op.input("y").shape())) return scalar(op.graph(), DType::kBool, 0.0);
  return everywhere(equal(op));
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
    {"square", [](const Call& op) { return op.input("x") * op.input("x"); }},
    {"increment", [](const Call& op) { return op.input("x") + op.real("value"); }},
    {"lerp", interpolate},
    {"bitwise_and", bitwise<Fn::kBitAnd>},
    {"bitwise_or", bitwise<Fn::kBitOr>},
    {"bitwise_xor", bitwise<Fn::kBitXor>},
    {"bitwise_not", bitwise_not},
    {"isnan", [](const Call& op) { return is_nan(op.input("x")); }},
    {"isinf", against_infinity<Fn::kEqual>},
    {"isfinite", against_infinity<Fn::kLess>},
    {"isclose", is_close},
    {"allclose", [](const Call& op) { return everywhere(is_close(op)); }},
    {"equal_all", equal_all},
};

}  // namespace

Family arithmetic_ops() { return kOps; }

}  // namespace pirogue::core
