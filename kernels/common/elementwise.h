// The table of elementwise functions, each with its scalar formula.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pirogue {

// What a function takes and gives.
enum class Domain : uint8_t {
  kAny,        // the result has the operands' dtype
  kFloat,      // the same, for floats only
  kPredicate,  // the result is bool
  kSelect,     // a bool, then two operands of the result's dtype
};

// clang-format off
//   enumerator   name            operands  domain  formula over a, b and c
#define PIROGUE_ELEMENTWISE(X)                                                                               \
  X(kIdentity,    "identity",     1, kAny,       a)                                                          \
  X(kAdd,         "add",          2, kAny,       a + b)                                                      \
  X(kSubtract,    "subtract",     2, kAny,       a - b)                                                      \
  X(kMultiply,    "multiply",     2, kAny,       a * b)                                                      \
  X(kDivide,      "divide",       2, kAny,       scalar::divide(a, b))                                       \
  X(kFloorDivide, "floor_divide", 2, kAny,       scalar::floor_divide(a, b))                                 \
  X(kRemainder,   "remainder",    2, kAny,       scalar::remainder(a, b))                                    \
  X(kPower,       "power",        2, kAny,       scalar::power(a, b))                                        \
  X(kMaximum,     "maximum",      2, kAny,       a > b || std::isnan(a) ? a : b)                             \
  X(kMinimum,     "minimum",      2, kAny,       a < b || std::isnan(a) ? a : b)                             \
  X(kLarger,      "larger",       2, kAny,       a > b ? a : b)                                              \
  X(kSmaller,     "smaller",      2, kAny,       a < b ? a : b)                                              \
  X(kClip,        "clip",         3, kAny,       std::min(std::max(a, b), c))                                \
  X(kAbs,         "abs",          1, kAny,       std::abs(a))                                                \
  X(kFloor,       "floor",        1, kFloat,     std::floor(a))                                              \
  X(kCeil,        "ceil",         1, kFloat,     std::ceil(a))                                               \
  X(kTrunc,       "trunc",        1, kFloat,     std::trunc(a))                                              \
  X(kRoundAway,   "round_away",   1, kFloat,     std::round(a))                                              \
  X(kRoundEven,   "round_even",   1, kFloat,     std::nearbyint(a))                                          \
  X(kSqrt,        "sqrt",         1, kFloat,     std::sqrt(a))                                               \
  X(kExp,         "exp",          1, kFloat,     std::exp(a))                                                \
  X(kExpm1,       "expm1",        1, kFloat,     std::expm1(a))                                              \
  X(kLog,         "log",          1, kFloat,     std::log(a))                                                \
  X(kLog1p,       "log1p",        1, kFloat,     std::log1p(a))                                              \
  X(kLog2,        "log2",         1, kFloat,     std::log2(a))                                               \
  X(kLog10,       "log10",        1, kFloat,     std::log10(a))                                              \
  X(kSin,         "sin",          1, kFloat,     std::sin(a))                                                \
  X(kCos,         "cos",          1, kFloat,     std::cos(a))                                                \
  X(kTan,         "tan",          1, kFloat,     std::tan(a))                                                \
  X(kAsin,        "asin",         1, kFloat,     std::asin(a))                                               \
  X(kAcos,        "acos",         1, kFloat,     std::acos(a))                                               \
  X(kAtan,        "atan",         1, kFloat,     std::atan(a))                                               \
  X(kSinh,        "sinh",         1, kFloat,     std::sinh(a))                                               \
  X(kCosh,        "cosh",         1, kFloat,     std::cosh(a))                                               \
  X(kAsinh,       "asinh",        1, kFloat,     std::asinh(a))                                              \
  X(kAcosh,       "acosh",        1, kFloat,     std::acosh(a))                                              \
  X(kAtanh,       "atanh",        1, kFloat,     std::atanh(a))                                              \
  X(kAtan2,       "atan2",        2, kFloat,     std::atan2(a, b))                                           \
  X(kErf,         "erf",          1, kFloat,     std::erf(a))                                                \
  X(kErfInv,     "erfinv",       1, kFloat,     scalar::erfinv(a))                                           \
  X(kLgamma,     "lgamma",       1, kFloat,     scalar::lgamma(a))                                           \
  X(kPolygamma,  "polygamma",    2, kFloat,     scalar::polygamma(a, b))                                     \
  X(kGammaUpper, "gamma_upper",  2, kFloat,     scalar::gamma_upper(a, b))                                   \
  X(kBesselI0e,  "bessel_i0e",   1, kFloat,     scalar::bessel_i0e(a))                                       \
  X(kBesselI1e,  "bessel_i1e",   1, kFloat,     scalar::bessel_i1e(a))                                       \
  X(kCopySign,   "copysign",     2, kFloat,     std::copysign(a, b))                                         \
  X(kTanh,        "tanh",         1, kFloat,     std::tanh(a))                                               \
  X(kSigmoid,     "sigmoid",      1, kFloat,     1 / (1 + std::exp(-a)))                                     \
  X(kRelu,        "relu",         1, kAny,       a > 0 ? a : 0)                                              \
  X(kLeakyRelu,   "leaky_relu",   2, kFloat,     a > 0 ? a : a * b)                                          \
  X(kHardSwish,   "hardswish",    1, kFloat,     a * std::clamp(a + 3.0, 0.0, 6.0) / 6)                      \
  X(kSwish,       "swish",        1, kFloat,     a / (1 + std::exp(-a)))                                     \
  X(kGelu,        "gelu",         1, kFloat,     0.5 * a * std::erfc(-a / std::numbers::sqrt2))              \
  X(kGeluTanh,    "gelu_tanh",    1, kFloat,     a / (1 + std::exp(-a * (kGeluLinear + kGeluCubic * a * a)))) \
  X(kBitAnd,      "bit_and",      2, kAny,       int64_t(a) & int64_t(b))                                    \
  X(kBitOr,       "bit_or",       2, kAny,       int64_t(a) | int64_t(b))                                    \
  X(kBitXor,      "bit_xor",      2, kAny,       int64_t(a) ^ int64_t(b))                                    \
  X(kShiftLeft,  "shift_left",   2, kAny,       int64_t(a) << (int64_t(b) & 63))                             \
  X(kShiftRight, "shift_right",  2, kAny,       int64_t(a) >> (int64_t(b) & 63))                             \
  X(kRandomBits, "random_bits",  2, kAny,       scalar::random_bits(int64_t(a), int64_t(b)))                 \
  X(kEqual,       "equal",        2, kPredicate, a == b)                                                     \
  X(kNotEqual,    "not_equal",    2, kPredicate, a != b)                                                     \
  X(kLess,        "less",         2, kPredicate, a < b)                                                      \
  X(kLessEqual,   "less_equal",   2, kPredicate, a <= b)                                                     \
  X(kAnd,         "and",          2, kPredicate, a != 0 && b != 0)                                           \
  X(kOr,          "or",           2, kPredicate, a != 0 || b != 0)                                           \
  X(kWhere,       "where",        3, kSelect,    a != 0 ? b : c)
// clang-format on

enum class Fn : uint8_t {
#define PIROGUE_ROW(id, name, arity, domain, formula) id,
  PIROGUE_ELEMENTWISE(PIROGUE_ROW)
#undef PIROGUE_ROW
};

struct FnInfo {
  std::string_view name;
  size_t arity;
  Domain domain;
};

inline constexpr std::array kFnTable{
#define PIROGUE_ROW(id, name, arity, domain, formula) FnInfo{name, arity, Domain::domain},
    PIROGUE_ELEMENTWISE(PIROGUE_ROW)
#undef PIROGUE_ROW
};

constexpr const FnInfo& info(Fn fn) { return kFnTable[static_cast<size_t>(fn)]; }
constexpr std::string_view name_of(Fn fn) { return info(fn).name; }

// Those that a matmul or convolution applies while its sums are still in registers.
constexpr bool is_cheap_activation(Fn fn) {
  return fn == Fn::kIdentity || fn == Fn::kRelu || fn == Fn::kClip || fn == Fn::kLeakyRelu || fn == Fn::kHardSwish;
}

// The tanh form of gelu is x * sigmoid(kGeluLinear * x + kGeluCubic * x^3).
inline constexpr double kGeluLinear = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
inline constexpr double kGeluCubic = 0.044715 * kGeluLinear;

// Softmax treats an entry further below the largest than this as being just this far, as Paddle does.
inline constexpr float kSoftmaxFloor = -64;

namespace scalar {

double erfinv(double a);
double lgamma(double a);
// Of order 0, it is the digamma function.
double polygamma(double a, double order);
// The regularised upper incomplete gamma function.
double gamma_upper(double a, double x);
// Modified Bessel functions of the first kind, times exp(-|a|).
double bessel_i0e(double a);
double bessel_i1e(double a);

// Draw number `index` of SplitMix64, from a state that `key` picks. It has 53 bits, and is never negative.
inline int64_t random_bits(int64_t key, int64_t index) {
  const auto mix = [](uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  };
  return static_cast<int64_t>(mix(mix(key) + (index + uint64_t{1}) * 0x9e3779b97f4a7c15) >> 11);
}

inline double divide(double a, double b) { return a / b; }
inline int64_t divide(int64_t a, int64_t b) {
  if (b == 0) throw std::domain_error("cannot divide the integer " + std::to_string(a) + " by zero");
  return b == -1 ? -a : a / b;  // the lowest integer over -1 would trap
}

inline double remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}
inline int64_t remainder(int64_t a, int64_t b) {
  const int64_t rest = a - divide(a, b) * b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

inline double floor_divide(double a, double b) { return std::floor(a / b); }
inline int64_t floor_divide(int64_t a, int64_t b) {
  const int64_t quotient = divide(a, b);
  return quotient * b != a && (a < 0) != (b < 0) ? quotient - 1 : quotient;
}

inline double power(double a, double b) { return std::pow(a, b); }
inline int64_t power(int64_t a, int64_t b) {
  if (b < 0 && std::abs(a) != 1) return 0;
  int64_t result = 1;
  for (; b != 0; b /= 2, a *= a) {
    if (b % 2 != 0) result *= a;
  }
  return result;
}

}  // namespace scalar

// Applies a function to arrays of a wide type. Operands that it does not take must still be readable.
template <typename Wide>
void apply_formula(Fn fn, const std::array<const Wide*, 3>& operands, Wide* result, int64_t count);

// One step of a fused chain. Operands are numbered: first the inputs, then the results of earlier instructions.
struct Instruction {
  Fn fn;
  std::array<uint8_t, 3> operands;
};

// In one chain, inputs and instructions together.
inline constexpr size_t kMostChainValues = 32;

enum class Reduction : uint8_t { kSum, kProduct, kMax, kMin };

constexpr std::string_view name_of(Reduction reduction) {
  return std::array{"sum", "product", "max", "min"}[static_cast<size_t>(reduction)];
}

constexpr Fn combiner(Reduction reduction) {
  return std::array{Fn::kAdd, Fn::kMultiply, Fn::kMaximum, Fn::kMinimum}[static_cast<size_t>(reduction)];
}

}  // namespace pirogue
