// Ops, and forms of ops, that some release lacks.
#include "libconvert/target/rewriter.h"

namespace pirogue {
namespace {

using Values = Rewriter::Values;

template <Values (*kRewrite)(Rewriter&)>
Values if_missing(Rewriter& op) {
  return op.target_lacks_op() ? kRewrite(op) : Values{};
}

template <Values (*kRewrite)(Rewriter&)>
Values for_legacy(Rewriter& op) {
  return op.serves(Release::k26) ? kRewrite(op) : Values{};
}

// A legacy variable can stay unwritten. In PIR both sides of an `if` must give something.
Values unset(Rewriter& op) {
  if (!op.serves(Release::k30) && op.serves(Release::k26)) return {};
  const TensorType& type = op.op().results[0]->type.tensor();
  Ints sizes;
  for (const Dim size : type.shape) sizes.push_back(size.value_or(1));
  return {op.emit("full", {}, {{"shape", sizes}, {"value", 0.0}, {"dtype", type.dtype}})};
}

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

Values swiglu(Rewriter& op) {
  Values halves = op.op().operands;
  if (halves[1] == nullptr) {
    ir::Value* const list = op.emit("split_with_num", {halves[0], op.number(-1, DType::kInt32)}, {{"num", 2}});
    for (const int index : {0, 1}) halves[index] = op.emit("builtin.slice", {list}, {{"index", index}});
  }
  return {op.emit("multiply", {op.emit("silu", {halves[0]}), halves[1]})};
}

Values baddbmm(Rewriter& op) {
  const auto scaled = [&](ir::Value* x, const char* factor) {
    return op.emit("multiply", {x, op.like(x, op.attribute(factor).real())});
  };
  return {op.emit("add", {scaled(op.operand("input"), "beta"),
                          scaled(op.emit("matmul", {op.operand("x"), op.operand("y")}), "alpha")})};
}

Values thresholded_relu(Rewriter& op) {
  if (op.attribute("value").real() == 0) return {};
  ir::Value* const x = op.operand("x");
  ir::Value* const passes = op.emit("greater_than", {x, op.like(x, op.attribute("threshold").real())});
  return {op.emit("where", {passes, x, op.emit("full_like", {x, op.like(x, op.attribute("value").real())})})};
}

constexpr RewriteRule kRules[] = {
    {"legacy.unset", unset},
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
    {"swiglu", if_missing<swiglu>},
    {"baddbmm", if_missing<baddbmm>},
};

}  // namespace

std::span<const RewriteRule> rules_for_missing_ops() { return kRules; }

}  // namespace pirogue
