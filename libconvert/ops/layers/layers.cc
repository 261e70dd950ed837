#include "libconvert/ops/layers/layers.h"

namespace pirogue::core {

Value as_rows(Value x, int64_t axis) {
  axis = checked_axis(axis, x.rank());
  Shape shape(x.shape().begin(), x.shape().begin() + axis);
  shape.push_back(element_count(std::span(x.shape()).subspan(axis)));
  return reshape(x, shape);
}

Value with_bias(Value x, Value bias) {
  if (!bias) return x;
  require(bias.count() == 1 || may_equal(bias.count(), x.dim(-1)), "the bias {} does not fit rows of {}", bias.shape(),
          x.dim(-1));
  return x + along(bias, -1, x.rank());
}

Value activate(std::string_view activation, Value x) {
  if (activation.empty() || activation == "none" || activation == "identity") return x;
  if (activation == "relu6") return clip(x, 0, 6);
  if (activation == "gelu") return apply(Fn::kGeluTanh, {x});
  for (const Fn fn : {Fn::kRelu, Fn::kSigmoid, Fn::kTanh, Fn::kSwish}) {
    if (activation == name_of(fn)) return apply(fn, {x});
  }
  throw Unsupported("the activation '{}' is not supported", activation);
}

Value fully_connected(const Call& op, Value x, int64_t axis, Value bias) {
  // What any other means depends on the device.
  const std::string_view activation = op.text("activation_type");
  if (!activation.empty() && activation != "relu")
    throw Unsupported("the activation '{}' is not supported", activation);
  return activate(activation, with_bias(matmul(as_rows(x, axis), op.input("w")), bias));
}

Value at_least_float32(Value x) { return is_float(x.dtype()) && size_of(x.dtype()) < 4 ? cast(x, DType::kFloat32) : x; }

}  // namespace pirogue::core
