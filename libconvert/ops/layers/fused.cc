#include "libconvert/ops/layers/layers.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// Lines `part` up with `whole` from `axis` on. Its trailing sizes of 1 may overhang.
Value placed_at(Value part, Value whole, int64_t axis) {
  if (axis == -1 || part.rank() >= whole.rank()) return part;
  require(axis >= 0 && axis <= whole.rank(), "there is no axis {} in {}", axis, whole.shape());
  Shape shape = part.shape();
  shape.insert(shape.begin(), axis, 1);
  shape.resize(whole.rank(), 1);
  return reshape(part, shape);
}

// Either unary(binary(x, y)) or binary(x, unary(y)), and what the inner function gives.
Results compose_elementwise(const Call& op) {
  const ir::Attribute& functors = op.op().attribute("functor_list");
  const auto is_binary = [&](size_t i) {
    return functors.list()[i].text() == "elementwise_add" || functors.list()[i].text() == "elementwise_mul";
  };
  require(functors.list().size() == 2 && is_binary(0) != is_binary(1), "{} is not a binary and a unary function",
          functors);
  const auto unary = [&](size_t i, Value x) {
    const std::string& name = functors.list()[i].text();
    return name == "scale" ? x * op.real("scale") : activate(name, x);
  };
  const auto binary = [&](size_t i, Value x, Value y) {
    return apply(functors.list()[i].text() == "elementwise_add" ? Fn::kAdd : Fn::kMultiply,
                 {placed_at(x, y, op.integer("axis")), placed_at(y, x, op.integer("axis"))});
  };
  const Value inner = is_binary(1) ? binary(1, op.input("x"), op.input("y")) : unary(1, op.input("y"));
  return {is_binary(1) ? unary(0, inner) : binary(0, op.input("x"), inner), inner};
}

// The reserved space is only for the gradient.
Results gemm_epilogue(const Call& op) {
  const Value x = op.flag("trans_x") ? swap_axes(op.input("x"), 0, 1) : op.input("x");
  const Value y = op.flag("trans_y") ? swap_axes(op.input("y"), 0, 1) : op.input("y");
  require(y.rank() == 2 && (x.rank() == 2 || !op.flag("trans_x")), "cannot multiply {} by {}", x.shape(), y.shape());
  return {activate(op.text("activation"), with_bias(matmul(x, y), op.input("bias"))), {}};
}

Results repeated_fc_relu(const Call& op) {
  const Values weights = op.list("w");
  const Values biases = op.list("bias");
  require(!weights.empty() && weights.size() == biases.size(), "there are {} weights but {} biases", weights.size(),
          biases.size());
  Values layers;
  for (size_t i = 0; i < weights.size(); ++i)
    layers.push_back(
        activate("relu", with_bias(matmul(i == 0 ? op.input("x") : layers.back(), weights[i]), biases[i])));
  return {Item::list({layers.begin(), layers.end() - 1}), layers.back()};
}

Results squared_mat_sub(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  const Value product = matmul(x, y);
  return {x * x, y * y, product * product, (product * product - matmul(x * x, y * y)) * op.real("scalar")};
}

// An optional operand with an entry for each place in a row.
Value per_column(const Call& op, std::string_view name, Value rows, double fallback) {
  const Value given = op.optional_input(name);
  if (!given) return broadcast(scalar(op.graph(), rows.dtype(), fallback), {rows.dim(-1)});
  require(may_equal(given.count(), rows.dim(-1)), "'{}' has {} entries, but {} are needed", name, given.count(),
          rows.dim(-1));
  return cast(reshape(given, {given.count()}), rows.dtype());
}

Value layer_norm_of(const Call& op, Value x, int64_t axis, std::string_view shift) {
  const Value rows = as_rows(at_least_float32(x), axis);
  const Value y =
      make(Normalize{op.real("epsilon")}, {rows, per_column(op, "scale", rows, 1), per_column(op, shift, rows, 0)});
  return cast(reshape(y, x.shape()), x.dtype());
}

Value with_residual(Value x, Value residual) {
  require(may_equal(x.shape(), residual.shape()), "the residual {} does not match {}", residual.shape(), x.shape());
  return x + residual;
}

// Paddle's kernel takes the last axis, whatever `begin_norm_axis` says.
Value skip_layernorm(const Call& op) {
  return layer_norm_of(op, with_residual(op.input("x"), op.input("y")), -1, "bias");
}

Results fc_layernorm(const Call& op) {
  const Value layer = fully_connected(op, op.input("x"), op.integer("x_num_col_dims"), op.optional_input("bias0"));
  const Value sum = with_residual(layer, op.input("y"));
  const int64_t axis = checked_axis(op.integer("begin_norm_axis"), sum.rank());
  const Value rows = merge_leading(as_rows(at_least_float32(sum), axis), axis);
  const Value centred = rows - mean(rows, {1});
  return {layer_norm_of(op, sum, axis, "bias1"), squeeze(mean(rows, {1}), 1), squeeze(mean(centred * centred, {1}), 1)};
}

Value embedding_layernorm(const Call& op) {
  const Values ids = op.list("ids");
  const Values tables = op.list("embs");
  require(!ids.empty() && ids.size() == tables.size(), "there are {} tables for {} sets of ids", tables.size(),
          ids.size());
  Value sum;
  for (size_t i = 0; i < ids.size(); ++i) {
    require(tables[i].rank() == 2, "the table {} is not a matrix", tables[i].shape());
    const Value rows = gather(tables[i], reshape(ids[i], {ids[i].dim(0), ids[i].dim(1)}), 0);
    sum = sum ? with_residual(sum, rows) : rows;
  }
  return layer_norm_of(op, sum, -1, "bias");
}

// Paddle adds `bias` only along with a residual.
Results rms_norm(const Call& op) {
  if (op.real("quant_scale") > 0) throw Unsupported("quantising the result is not supported");
  const Value x = op.input("x");
  const Value residual = op.optional_input("residual");
  const int64_t axis = op.integer("begin_norm_axis");
  Value rows = as_rows(at_least_float32(x), axis);
  if (residual)
    rows = with_bias(with_residual(rows, as_rows(at_least_float32(residual), axis)), per_column(op, "bias", rows, 0));
  const Value factor = 1 / apply(Fn::kSqrt, {mean(rows * rows, {-1}) + op.real("epsilon")});
  Value y = rows * factor * per_column(op, "norm_weight", rows, 1);
  if (op.optional_input("norm_bias")) y = y + per_column(op, "norm_bias", rows, 0);
  const auto like_x = [&](Value value) { return cast(reshape(value, x.shape()), x.dtype()); };
  return {like_x(y), residual ? like_x(rows) : Value(), squeeze(factor, -1)};
}

constexpr Composite kOps[] = {
    {"fused_elemwise_activation", compose_elementwise},
    {"fused_elemwise_add_activation", compose_elementwise},
    {"fused_gemm_epilogue", gemm_epilogue},
    {"fusion_repeated_fc_relu", repeated_fc_relu},
    {"fusion_squared_mat_sub", squared_mat_sub},
    {"skip_layernorm", skip_layernorm},
    {"fused_fc_elementwise_layernorm", fc_layernorm},
    {"fused_embedding_eltwise_layernorm", embedding_layernorm},
    {"rms_norm", rms_norm},
    {"fused_rms_norm_quant", rms_norm},
};

}  // namespace

Family fused_ops() { return kOps; }

}  // namespace pirogue::core
