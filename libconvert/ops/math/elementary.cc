#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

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

Value truncate(const Call& op) {
  const Value x = op.input("input");
  return is_integer(x.dtype()) ? x : apply(Fn::kTrunc, {x});
}

// Halves go away from zero up to 3.0, and to the even neighbour since.
Value round_to_decimals(const Call& op) {
  const Value x = op.input("x");
  const Fn nearest = op.semantics() == ir::Semantics::kFrom31 ? Fn::kRoundEven : Fn::kRoundAway;
  const double decimals = op.real("decimals");
  const double shift = std::pow(10, std::abs(decimals));
  if (is_integer(x.dtype())) {
    if (decimals < 0) throw Unsupported("rounding integers to {} decimals is not supported", decimals);
    return x;
  }
  if (decimals == 0) return apply(nearest, {x});
  return decimals > 0 ? apply(nearest, {x * shift}) / shift : apply(nearest, {x / shift}) * shift;
}

Value sign(const Call& op) {
  const Value x = op.input("x");
  if (is_complex(x.dtype())) return where(cast(x, DType::kBool), x / cast(apply(Fn::kAbs, {x}), x.dtype()), x);
  return where(less(like(x, 0), x), like(x, 1), where(less(x, like(x, 0)), like(x, 0) - 1, x));
}

// Unlike the other functions, this gives float64 for integers.
Value angle(const Call& op) {
  const auto real = [](Value x) { return is_integer(x.dtype()) ? cast(x, DType::kFloat64) : x; };
  return apply(Fn::kAtan2, {real(op.input("x")), real(op.input("y"))});
}

Value logit(const Call& op) {
  const double margin = op.real("eps");
  const Value p = margin == 0 ? op.input("x") : clip(op.input("x"), margin, 1 - margin);
  return apply(Fn::kLog, {p / (like(p, 1) - p)});
}

Value polygamma(const Call& op, int64_t order) {
  require(order >= 0, "the order {} is negative", order);
  const Value x = real_function<Fn::kIdentity>(op);
  return apply(Fn::kPolygamma, {x, like(x, static_cast<double>(order))});
}

// At 0 it is NaN up to 3.0, and since then the limit from that zero's side.
Value digamma(const Call& op) {
  const Value x = real_function<Fn::kIdentity>(op);
  if (op.semantics() != ir::Semantics::kFrom31) return polygamma(op, 0);
  return where(apply(Fn::kEqual, {x, like(x, 0)}), apply(Fn::kCopySign, {like(x, INFINITY), x * -1}), polygamma(op, 0));
}

template <Fn kScaled>
Value bessel(const Call& op) {
  const Value x = real_function<Fn::kIdentity>(op);
  return apply(kScaled, {x}) * apply(Fn::kExp, {apply(Fn::kAbs, {x})});
}

constexpr Composite kOps[] = {
    {"exp", real_function<Fn::kExp>},
    {"log", real_function<Fn::kLog>},
    {"sqrt", real_function<Fn::kSqrt>},
    {"rsqrt", [](const Call& op) { return 1 / real_function<Fn::kSqrt>(op); }},
    {"reciprocal", [](const Call& op) { return 1 / real_function<Fn::kIdentity>(op); }},
    {"floor", rounding<Fn::kFloor>},
    {"ceil", rounding<Fn::kCeil>},
    {"sin", real_function<Fn::kSin>},
    {"cos", real_function<Fn::kCos>},
    {"erf", real_function<Fn::kErf>},
    {"tan", real_function<Fn::kTan>},
    {"asin", real_function<Fn::kAsin>},
    {"acos", real_function<Fn::kAcos>},
    {"atan", real_function<Fn::kAtan>},
    {"sinh", real_function<Fn::kSinh>},
    {"cosh", real_function<Fn::kCosh>},
    {"asinh", real_function<Fn::kAsinh>},
    {"acosh", real_function<Fn::kAcosh>},
    {"atanh", real_function<Fn::kAtanh>},
    {"expm1", real_function<Fn::kExpm1>},
    {"log1p", real_function<Fn::kLog1p>},
    {"log2", real_function<Fn::kLog2>},
    {"log10", real_function<Fn::kLog10>},
    {"atan2", angle},
    {"round", round_to_decimals},
    {"trunc", truncate},
    {"sign", sign},
    {"logit", logit},
    {"erfinv", real_function<Fn::kErfInv>},
    {"lgamma", real_function<Fn::kLgamma>},
    {"gammaln", real_function<Fn::kLgamma>},
    {"digamma", digamma},
    {"polygamma", [](const Call& op) { return polygamma(op, op.integer("n")); }},
    {"gammaincc", [](const Call& op) { return apply(Fn::kGammaUpper, {op.input("x"), op.input("y")}); }},
    {"i0", bessel<Fn::kBesselI0e>},
    {"i0e", real_function<Fn::kBesselI0e>},
    {"i1", bessel<Fn::kBesselI1e>},
    {"i1e", real_function<Fn::kBesselI1e>},
};

}  // namespace

Family elementary_ops() { return kOps; }

}  // namespace pirogue::core
