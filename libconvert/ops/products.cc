#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Value matmul_op(const Call& op) {
  const auto operand = [&](std::string_view name, std::string_view transposed) {
    const Value value = op.input(name);
    return op.flag(transposed) && value.rank() > 1 ? swap_axes(value, -1, -2) : value;
  };
  const Value x = operand("x", "transpose_x");
  return matmul(x, operand("y", "transpose_y"));
}

Value dot(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  require(may_equal(x.shape(), y.shape()), "the shapes {} and {} differ", x.shape(), y.shape());
  return squeeze(reduce(Reduction::kSum, x * y, {-1}), -1);
}

Value add_product(const Call& op) {
  return op.input("input") * op.real("beta") + matmul(op.input("x"), op.input("y")) * op.real("alpha");
}

Value cross(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  const auto is_three = [](Dim size) { return may_equal(size, 3); };
  constexpr int64_t kFirstThatFits = 9;
  int64_t axis = op.integer("axis");
  if (axis == kFirstThatFits) axis = std::ranges::find_if(x.shape(), is_three) - x.shape().begin();
  require(may_equal(x.shape(), y.shape()) && axis < x.rank() && is_three(x.dim(axis)),
          "{} and {} are not matching vectors of 3 entries", x.shape(), y.shape());
  const auto rolled = [&](Value vectors, int64_t by) {
    return concat({slice(vectors, axis, by, 3 - by), slice(vectors, axis, 0, by)}, axis);
  };
  return rolled(x, 1) * rolled(y, 2) - rolled(x, 2) * rolled(y, 1);
}

Value fully_connected(const Call& op) {
  if (op.flag("padding_weights")) throw Unsupported("padded weights are not supported");
  const std::string_view activation = op.text("activation_type");
  if (!activation.empty() && activation != "relu")
    throw Unsupported("the activation '{}' is not supported", activation);
  const Value x = op.input("input");
  const int64_t axis = checked_axis(op.integer("in_num_col_dims"), x.rank());
  Shape rows(x.shape().begin(), x.shape().begin() + axis);
  rows.push_back(element_count(std::span(x.shape()).subspan(axis)));
  Value y = matmul(reshape(x, rows), op.input("w"));
  if (const Value bias = op.optional_input("bias")) y = y + along(bias, -1, y.rank());
  return activation.empty() ? y : apply(Fn::kRelu, {y});
}

constexpr Composite kOps[] = {
    {"matmul", matmul_op},
    {"bmm", [](const Call& op) { return matmul(op.input("x"), op.input("y")); }},
    {"mv", [](const Call& op) { return matmul(op.input("x"), op.input("vec")); }},
    {"dot", dot},
    {"addmm", add_product},
    {"baddbmm", add_product},
    {"cross", cross},
    {"fc", fully_connected},
};

}  // namespace

Family product_ops() { return kOps; }

}  // namespace pirogue::core
