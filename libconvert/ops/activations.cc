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

Value elu(const Call& op) {
  const Value x = op.input("x");
  return where(less(like(x, 0), x), x, (apply(Fn::kExp, {x}) - 1) * op.real("alpha"));
}

Value softplus(Value x, double beta, double threshold) {
  return where(less(like(x, threshold), x * beta), x, apply(Fn::kLog1p, {apply(Fn::kExp, {x * beta})}) / beta);
}

Value mish(const Call& op) {
  const Value x = op.input("x");
  return x * apply(Fn::kTanh, {softplus(x, 1, op.real("lambda"))});
}

constexpr Composite kOps[] = {
    {"tanh", unary<Fn::kTanh>},
    {"sigmoid", unary<Fn::kSigmoid>},
    {"relu", unary<Fn::kRelu>},
    {"relu6", [](const Call& op) { return clip(op.input("x"), 0, 6); }},
    {"leaky_relu", leaky_relu},
    {"prelu", prelu},
    {"hardswish", unary<Fn::kHardSwish>},
    {"hardsigmoid", [](const Call& op) { return clip(op.input("x") * op.real("slope") + op.real("offset"), 0, 1); }},
    {"hardtanh", [](const Call& op) { return clip(op.input("x"), op.real("t_min"), op.real("t_max")); }},
    {"swish", unary<Fn::kSwish>},
    {"silu", unary<Fn::kSwish>},
    {"gelu", [](const Call& op) { return apply(op.flag("approximate") ? Fn::kGeluTanh : Fn::kGelu, {op.input("x")}); }},
    {"elu", elu},
    {"softplus", [](const Call& op) { return softplus(op.input("x"), op.real("beta"), op.real("threshold")); }},
    {"mish", mish},
};

}  // namespace

Family activation_ops() { return kOps; }

}  // namespace pirogue::core
