#include "libconvert/core/complex.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Value prelu(const Call& op) {
  const Value x = op.input("x");
  const Value alpha = op.input("alpha");
  const std::string_view mode = op.text("mode");
  if (mode == "channel") return apply(Fn::kLeakyRelu, {x, along(alpha, op.channels_last() ? -1 : 1, x.rank())});
  if (mode == "all") return apply(Fn::kLeakyRelu, {x, reshape(alpha, {})});
  require(mode == "element" && x.rank() > 0, "the mode '{}' does not fit {}", mode, x.type());
  return apply(Fn::kLeakyRelu, {x, reshape(alpha, {x.shape().begin() + 1, x.shape().end()})});
}

Value leaky_relu(const Call& op) {
  const Value x = op.input("x");
  return apply(Fn::kLeakyRelu, {x, like(x, op.real("negative_slope"))});
}

Value elu(Value x, double alpha) { return where(less(like(x, 0), x), x, (apply(Fn::kExp, {x}) - 1) * alpha); }

Value celu(const Call& op) {
  const double alpha = op.real("alpha");
  require(alpha != 0, "'alpha' must not be zero");
  const Value x = op.input("x");
  return where(less(like(x, 0), x), x, apply(Fn::kExpm1, {x / alpha}) * alpha);
}

Value log_one_plus_exp(Value x) { return apply(Fn::kLog1p, {apply(Fn::kExp, {x})}); }

// Here and below, Paddle orders complex numbers by their real parts.
Value is_below(Value a, Value b) { return less(real_part(a), real_part(b)); }

Value softplus(Value x, double beta, double threshold) {
  return where(is_below(like(x, threshold), x * beta), x, log_one_plus_exp(x * beta) / beta);
}

Value soft_relu(const Call& op) {
  const double threshold = op.real("threshold");
  return log_one_plus_exp(clip(op.input("x"), -threshold, threshold));
}

Value softsign(const Call& op) {
  const Value x = op.input("x");
  return x / cast(apply(Fn::kAbs, {x}) + 1, x.dtype());
}

Value hardswish(const Call& op) {
  const Value x = op.input("x");
  if (!is_complex(x.dtype())) return apply(Fn::kHardSwish, {x});
  return where(is_below(x, like(x, -3)), like(x, 0), where(is_below(x, like(x, 3)), x * (x + 3) / 6, x));
}

Value mish(const Call& op) {
  const Value x = op.input("x");
  return x * apply(Fn::kTanh, {softplus(x, 1, op.real("lambda"))});
}

Value hardshrink(const Call& op) {
  const Value x = op.input("x");
  return where(less(like(x, op.real("threshold")), apply(Fn::kAbs, {x})), x, like(x, 0));
}

Value softshrink(const Call& op) {
  const double threshold = op.real("threshold");
  require(threshold >= 0, "the threshold {} is negative", threshold);
  return op.input("x") - clip(op.input("x"), -threshold, threshold);
}

// Of a complex number, releases take different branches of the logarithm: the principal one only from 3.1 on.
Value logsigmoid(const Call& op) {
  const Value x = op.input("x");
  const Value zero = like(x, 0);
  if (!is_complex(x.dtype())) return apply(Fn::kMinimum, {x, zero}) - log_one_plus_exp(apply(Fn::kAbs, {x}) * -1);
  if (op.semantics() == ir::Semantics::kFrom31) return apply(Fn::kLog, {apply(Fn::kSigmoid, {x})});
  const Value is_right = is_below(zero, x);
  return where(is_right, zero, x) - log_one_plus_exp(where(is_right, x * -1, x));
}

Value scaled_tanh(const Call& op) {
  return apply(Fn::kTanh, {op.input("x") * op.real("scale_a")}) * op.real("scale_b");
}

Value thresholded_relu(const Call& op) {
  const Value x = op.input("x");
  return where(less(like(x, op.real("threshold")), x), x, like(x, op.real("value")));
}

// Without `y`, the halves of the last axis are the two operands.
Value swiglu(const Call& op) {
  const Value x = op.input("x");
  if (const Value y = op.optional_input("y")) return apply(Fn::kSwish, {x}) * y;
  const Dim half = x.dim(-1) / 2;
  require(may_equal(half * 2, x.dim(-1)), "the last axis of {} cannot be halved", x.shape());
  return apply(Fn::kSwish, {slice(x, -1, 0, half)}) * slice(x, -1, half, half);
}

// The largest of each run of `groups` channels.
Value maxout(const Call& op) {
  const Value x = op.input("x");
  const int64_t axis = checked_axis(op.integer("axis"), x.rank());
  const int64_t run = op.integer("groups");
  require(run > 0 && may_equal(x.dim(axis) / run * run, x.dim(axis)), "{} channels do not form runs of {}", x.dim(axis),
          run);
  Shape shape = x.shape();
  shape[axis] = x.dim(axis) / run;
  shape.insert(shape.begin() + axis + 1, run);
  return squeeze(reduce(Reduction::kMax, reshape(x, shape), {axis + 1}), axis + 1);
}

constexpr Composite kOps[] = {
    {"tanh", unary<Fn::kTanh>},
    {"sigmoid", unary<Fn::kSigmoid>},
    {"relu", unary<Fn::kRelu>},
    {"relu6", [](const Call& op) { return clip(op.input("x"), 0, 6); }},
    {"leaky_relu", leaky_relu},
    {"prelu", prelu},
    {"hardswish", hardswish},
    {"hardsigmoid", [](const Call& op) { return clip(op.input("x") * op.real("slope") + op.real("offset"), 0, 1); }},
    {"hardtanh", [](const Call& op) { return clip(op.input("x"), op.real("t_min"), op.real("t_max")); }},
    {"swish", unary<Fn::kSwish>},
    {"silu", unary<Fn::kSwish>},
    {"gelu", [](const Call& op) { return apply(op.flag("approximate") ? Fn::kGeluTanh : Fn::kGelu, {op.input("x")}); }},
    {"elu", [](const Call& op) { return elu(op.input("x"), op.real("alpha")); }},
    {"softplus", [](const Call& op) { return softplus(op.input("x"), op.real("beta"), op.real("threshold")); }},
    {"mish", mish},
    {"celu", celu},
    {"selu", [](const Call& op) { return elu(op.input("x"), op.real("alpha")) * op.real("scale"); }},
    {"hardshrink", hardshrink},
    {"softshrink", softshrink},
    {"softsign", softsign},
    {"soft_relu", soft_relu},
    {"tanh_shrink", [](const Call& op) { return op.input("x") - unary<Fn::kTanh>(op); }},
    {"logsigmoid", logsigmoid},
    {"stanh", scaled_tanh},
    {"thresholded_relu", thresholded_relu},
    {"swiglu", swiglu},
    {"maxout", maxout},
};

}  // namespace

Family activation_ops() { return kOps; }

}  // namespace pirogue::core
