#include "kernels/cpu/vector_fn.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/vector_fn.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

using Operands = std::array<const float*, 3>;

template <typename Formula>
HWY_INLINE void each(Operands in, float* result, int64_t count, Formula formula) {
  for_vectors(count, [&](int64_t at, int64_t lanes) PIROGUE_LAMBDA {
    const auto operand = [&](size_t index) PIROGUE_LAMBDA { return load(in[index] + at, lanes); };
    store(formula(operand), result + at, lanes);
  });
}

// For the functions that have no vector form.
void apply_scalar(Fn fn, const Operands& operands, float* result, int64_t count) {
  constexpr int64_t kChunk = 256;
  std::array<std::array<double, kChunk>, 3> wide{};
  for (int64_t at = 0; at < count; at += kChunk) {
    const int64_t size = std::min(kChunk, count - at);
    for (size_t i = 0; i < info(fn).arity; ++i) std::copy_n(operands[i] + at, size, wide[i].data());
    apply_formula<double>(fn, {wide[0].data(), wide[1].data(), wide[2].data()}, wide[0].data(), size);
    for (int64_t i = 0; i < size; ++i) result[at + i] = static_cast<float>(wide[0][i]);
  }
}

void apply_fn(Fn fn, const Operands& operands, float* result, int64_t count) {
#define PIROGUE_CASE(id, formula) \
  case Fn::id: return each(operands, result, count, [](auto in) PIROGUE_LAMBDA { return formula; })
  switch (fn) {
    PIROGUE_CASE(kIdentity, in(0));
    PIROGUE_CASE(kAdd, in(0) + in(1));
    PIROGUE_CASE(kSubtract, in(0) - in(1));
    PIROGUE_CASE(kMultiply, in(0) * in(1));
    PIROGUE_CASE(kDivide, in(0) / in(1));
    PIROGUE_CASE(kMaximum, maximum(in(0), in(1)));
    PIROGUE_CASE(kMinimum, minimum(in(0), in(1)));
    PIROGUE_CASE(kLarger, larger(in(0), in(1)));
    PIROGUE_CASE(kSmaller, smaller(in(0), in(1)));
    PIROGUE_CASE(kClip, clip(in(0), in(1), in(2)));
    PIROGUE_CASE(kAbs, hn::Abs(in(0)));
    PIROGUE_CASE(kFloor, hn::Floor(in(0)));
    PIROGUE_CASE(kCeil, hn::Ceil(in(0)));
    PIROGUE_CASE(kTrunc, hn::Trunc(in(0)));
    PIROGUE_CASE(kRoundEven, hn::Round(in(0)));
    PIROGUE_CASE(kRoundAway, hn::Trunc(in(0) + hn::CopySignToAbs(splat(0x1.fffffep-2F), in(0))));
    PIROGUE_CASE(kEqual, hn::IfThenElseZero(hn::Eq(in(0), in(1)), splat(1)));
    PIROGUE_CASE(kNotEqual, hn::IfThenZeroElse(hn::Eq(in(0), in(1)), splat(1)));
    PIROGUE_CASE(kLess, hn::IfThenElseZero(hn::Lt(in(0), in(1)), splat(1)));
    PIROGUE_CASE(kLessEqual, hn::IfThenElseZero(hn::Le(in(0), in(1)), splat(1)));
    PIROGUE_CASE(kWhere, hn::IfThenElse(hn::Eq(in(0), splat(0)), in(2), in(1)));
    PIROGUE_CASE(kSqrt, hn::Sqrt(in(0)));
    PIROGUE_CASE(kExp, exp(in(0)));
    PIROGUE_CASE(kTanh, tanh(in(0)));
    PIROGUE_CASE(kSigmoid, sigmoid(in(0)));
    PIROGUE_CASE(kRelu, relu(in(0)));
    PIROGUE_CASE(kLeakyRelu, leaky_relu(in(0), in(1)));
    PIROGUE_CASE(kHardSwish, hardswish(in(0)));
    PIROGUE_CASE(kSwish, swish(in(0)));
    PIROGUE_CASE(kGelu, gelu(in(0)));
    PIROGUE_CASE(kGeluTanh, gelu_tanh(in(0)));
    default: return apply_scalar(fn, operands, result, count);
  }
#undef PIROGUE_CASE
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pirogue::cpu {

void apply_fn(Fn fn, const std::array<const float*, 3>& operands, float* result, int64_t count) {
  PIROGUE_DISPATCH(apply_fn)(fn, operands, result, count);
}

}  // namespace pirogue::cpu
#endif
