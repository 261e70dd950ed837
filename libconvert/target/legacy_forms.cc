// Ops that Paddle 2.6 has under another name, or without some of their forms.
#include <cmath>

#include "libconvert/target/rewriter.h"

namespace pirogue {
namespace {

using Values = Rewriter::Values;

Values copy(Rewriter& op) { return {op.emit("assign", {op.operand("x")})}; }

Values shape64(Rewriter& op) { return {op.cast(op.emit("shape", {op.operand("input")}), DType::kInt64)}; }

Values legacy_reshape(Rewriter& op) { return {op.emit("reshape", op.op().operands)}; }

Values assign_value_in_place(Rewriter& op) {
  return {op.emit(
      "assign_value", {},
      {{"shape", op.attribute("shape")}, {"dtype", op.attribute("dtype")}, {"values", op.attribute("values")}})};
}

// The legacy ops hold the value as a float32.
Values fill_like(Rewriter& op) {
  const std::optional<ir::Attribute> value = op.definitions().number(op.operand("value"));
  if (value && value->is_float32() && std::isfinite(value->real())) return {};
  const DType dtype = op.dtype_of(op.op().results[0]);
  return {op.emit("full_with_tensor", {op.cast(op.operand("value"), dtype), op.emit("shape", {op.operand("x")})},
                  {{"dtype", dtype}})};
}

// The legacy op has no dtype but that of its operands.
Values arange(Rewriter& op) {
  const DType dtype = op.dtype_of(op.op().results[0]);
  Values bounds = op.op().operands;
  for (ir::Value*& bound : bounds) bound = op.cast(bound, dtype);
  return bounds == op.op().operands ? Values{} : Values{op.emit("arange", bounds, {{"dtype", dtype}})};
}

Values thresholded_relu(Rewriter& op) {
  if (op.attribute("value").real() == 0) return {};
  ir::Value* const x = op.operand("x");
  ir::Value* const passes = op.emit("greater_than", {x, op.like(x, op.attribute("threshold").real())});
  return {op.emit("where", {passes, x, op.emit("full_like", {x, op.like(x, op.attribute("value").real())})})};
}

Values linspace(Rewriter& op) {
  Values operands = op.op().operands;
  operands[2] = op.cast(operands[2], DType::kInt32);
  return operands == op.op().operands ? Values{} : Values{op.emit(op.op().name, operands, op.op().attributes)};
}

Values lgamma(Rewriter& op) { return {op.emit("lgamma", op.op().operands)}; }

Values empty_like(Rewriter& op) {
  return {op.emit("empty", {op.emit("shape", {op.operand("x")})}, {{"dtype", op.dtype_of(op.op().results[0])}})};
}

// In 2.6 `pos_weight` weighs another term, so the loss is spelled out.
Values weighted_cross_entropy(Rewriter& op) {
  if (op.operand("pos_weight") == nullptr) return {};
  if (op.attribute("normalize").flag()) throw Unsupported("'pos_weight' has another meaning in Paddle 2.6");
  ir::Value* const x = op.operand("x");
  ir::Value* const label = op.operand("label");
  ir::Value* const one = op.like(x, 1);
  ir::Value* const loss =
      op.emit("subtract", {op.emit("multiply", {op.emit("subtract", {one, label}), x}),
                           op.emit("multiply", {op.operand("pos_weight"), op.emit("logsigmoid", {x})})});
  ir::Value* const counts = op.emit("not_equal", {label, op.like(x, op.attribute("ignore_index").real())});
  return {op.emit("multiply", {loss, op.cast(counts, op.dtype_of(x))})};
}

// The legacy kernels read sizes only as int32.
Values resize(Rewriter& op) {
  Values operands = op.op().operands;
  if (operands[1] != nullptr) operands[1] = op.cast(operands[1], DType::kInt32);
  const auto is_int32 = [](const TensorType& type) { return type.dtype == DType::kInt32; };
  if (operands[2] != nullptr && !std::ranges::all_of(operands[2]->type.tensors, is_int32)) {
    Values sizes = op.definitions().entries(operands[2]);
    for (ir::Value*& size : sizes) size = op.cast(size, DType::kInt32);
    operands[2] = op.emit("builtin.combine", sizes);
  }
  return operands == op.op().operands ? Values{} : Values{op.emit(op.op().name, operands, op.op().attributes)};
}

constexpr RewriteRule kRules[] = {
    {"assign_out_", for_legacy<copy>},
    {"share_data", for_legacy<copy>},
    {"memcpy", for_legacy<copy>},
    {"memcpy_d2h", for_legacy<copy>},
    {"memcpy_h2d", for_legacy<copy>},
    {"shape64", for_legacy<shape64>},
    {"legacy_reshape", for_legacy<legacy_reshape>},
    {"assign_value_", for_legacy<assign_value_in_place>},
    {"full_like", for_legacy<fill_like>},
    {"fill", for_legacy<fill_like>},
    {"arange", for_legacy<arange>},
    {"thresholded_relu", for_legacy<thresholded_relu>},
    {"nearest_interp", for_legacy<resize>},
    {"linear_interp", for_legacy<resize>},
    {"bilinear_interp", for_legacy<resize>},
    {"trilinear_interp", for_legacy<resize>},
    {"bicubic_interp", for_legacy<resize>},
    {"linspace", for_legacy<linspace>},
    {"gammaln", for_legacy<lgamma>},
    {"empty_like", for_legacy<empty_like>},
    {"sigmoid_cross_entropy_with_logits", for_legacy<weighted_cross_entropy>},
};

}  // namespace

std::span<const RewriteRule> rules_for_legacy_forms() { return kRules; }

}  // namespace pirogue
