#include "libexec/optimize/epilogue_fusion.h"

#include <cmath>

#include "libconvert/core/build.h"

namespace pirogue {

using core::Value;

namespace {

// Multiplying by a reciprocal is exact only for a power of two: floor(41 * (1 / 41.0F)) is 0. And an infinite scale
// would turn a weight of 0 into NaN.
bool folds_safely(Fn fn, Value constant) {
  const auto* literal = constant.as<core::Literal>();
  if (literal == nullptr || fn == Fn::kAdd || fn == Fn::kSubtract) return fn != Fn::kDivide;
  return std::ranges::all_of(literal->value.elements<double>(), [&](double value) {
    int exponent = 0;
    return fn == Fn::kDivide ? std::abs(std::frexp(value, &exponent)) == 0.5 && std::abs(exponent) < 64
                             : std::isfinite(value);
  });
}

}  // namespace

bool takes_epilogue(Value op) {
  const bool has_kernel =
      op.as<core::Conv>() != nullptr || op.as<core::Matmul>() != nullptr || op.as<core::Resize>() != nullptr;
  return has_kernel && op.dtype() == DType::kFloat32;
}

EpilogueBuilder::EpilogueBuilder(Value op) : last_(op), has_weights_(op.as<core::Resize>() == nullptr) {}

bool EpilogueBuilder::is_per_column(Value value) const { return value->is_constant && value.count() == value.dim(-1); }

bool EpilogueBuilder::absorb(Value user) {
  const auto* op = user.as<core::Elementwise>();
  if (op == nullptr || info(op->fn).domain == Domain::kSelect || stage_ == Stage::kClosed ||
      user.type() != last_.type())
    return false;
  const Fn fn = op->fn;
  const bool commutes = fn == Fn::kAdd || fn == Fn::kMultiply;
  bool fits = false;
  if (commutes || ((fn == Fn::kSubtract || fn == Fn::kDivide) && user.input(0) == last_)) {
    const Value other = user.input(user.input(0) == last_ ? 1 : 0);
    fits = is_per_column(other) ? absorb_affine(fn, other) : fn == Fn::kAdd && absorb_residual(other);
  } else {
    fits = absorb_activation(user);
  }
  if (fits) last_ = user;
  return fits;
}

bool EpilogueBuilder::absorb_affine(Fn fn, Value constant) {
  if (!folds_safely(fn, constant)) return false;
  const bool scales = fn == Fn::kMultiply || fn == Fn::kDivide;
  if (stage_ != Stage::kAffine || (scales && !has_weights_)) stage_ = Stage::kActivation;
  Value& scale = stage_ == Stage::kAffine ? epilogue_.weight_scale : epilogue_.scale;
  Value& shift = stage_ == Stage::kAffine ? epilogue_.bias : epilogue_.shift;
  if (scales && shift) shift = core::apply(fn, {shift, constant});
  Value& changed = scales ? scale : shift;
  const bool is_first = !changed && (fn == Fn::kMultiply || fn == Fn::kAdd);
  changed = is_first ? constant : core::apply(fn, {changed ? changed : core::like(constant, scales ? 1 : 0), constant});
  return true;
}

bool EpilogueBuilder::absorb_residual(Value residual) {
  if (epilogue_.residual || residual == last_ || residual.shape() != last_.shape()) return false;
  epilogue_.residual = residual;
  epilogue_.residual_last = stage_ == Stage::kActivation;
  stage_ = epilogue_.residual_last ? Stage::kClosed : Stage::kResidual;
  return true;
}

bool EpilogueBuilder::absorb_activation(Value user) {
  const Fn fn = user.as<core::Elementwise>()->fn;
  const core::Inputs arguments = core::Inputs(user->inputs).subspan(1);
  if (stage_ == Stage::kActivation || user.input(0) != last_ || (!arguments.empty() && !is_cheap_activation(fn)) ||
      !std::ranges::all_of(arguments, [&](Value argument) { return is_per_column(argument); })) {
    return false;
  }
  epilogue_.activation = fn;
  std::ranges::copy(arguments, epilogue_.arguments.begin());
  stage_ = is_cheap_activation(fn) ? Stage::kActivation : Stage::kClosed;
  return true;
}

}  // namespace pirogue
