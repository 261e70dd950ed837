// Ops that some release lacks, in the ops that all have.
#include "libconvert/base/axes.h"
#include "libconvert/target/rewriter.h"

namespace pirogue {
namespace {

using Values = Rewriter::Values;

template <Values (*kRewrite)(Rewriter&)>
Values if_missing(Rewriter& op) {
  return op.target_lacks_op() ? kRewrite(op) : Values{};
}

// A legacy variable can stay unwritten. In PIR both sides of an `if` must give something.
Values unset(Rewriter& op) {
  if (!op.serves(Release::k30) && op.serves(Release::k26)) return {};
  const TensorType& type = op.op().results[0]->type.tensor();
  Ints sizes;
  for (const Dim size : type.shape) sizes.push_back(size.value_or(1));
  return {op.emit("full", {}, {{"shape", sizes}, {"value", 0.0}, {"dtype", type.dtype}})};
}

Values swiglu(Rewriter& op) {
  if (!op.serves(Release::k26)) return {};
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

ir::Value* widened(Rewriter& op, ir::Value* x) {
  return size_of(op.dtype_of(x)) == 2 ? op.cast(x, DType::kFloat32) : x;
}

// `where` does not broadcast before 3.1.
Values masked_fill(Rewriter& op) {
  ir::Value* x = op.operand("x");
  const Shape& whole = op.op().results[0]->type.tensor().shape;
  const bool x_is_whole = x->type.tensor().shape == whole && is_known(whole);
  ir::Value* const shape = op.emit(
      "shape",
      {x_is_whole ? x : op.emit("logical_and", {op.cast(x, DType::kBool), op.cast(op.operand("mask"), DType::kBool)})});
  const auto stretched = [&](ir::Value* part) { return whole.empty() ? part : op.emit("expand", {part, shape}); };
  return {op.emit("where", {stretched(op.cast(op.operand("mask"), DType::kBool)),
                            stretched(op.cast(op.operand("value"), op.dtype_of(x))), x_is_whole ? x : stretched(x)})};
}

Values linear(Rewriter& op) {
  ir::Value* const product = op.emit("matmul", {op.operand("input"), op.operand("weight")},
                                     {{"transpose_y", op.attribute("transpose_weight")}});
  return {op.emit("add", {product, op.operand("bias")})};
}

Values variance(Rewriter& op) {
  ir::Value* const x = widened(op, op.operand("x"));
  const DType dtype = op.dtype_of(x);
  const Ints axes = op.attribute("axis").ints();
  ir::Value* const mean = op.emit("mean", {x, op.ints(axes)}, {{"keepdim", true}});
  ir::Value* const squares = op.emit("sum", {op.emit("square", {op.emit("subtract", {x, mean})}), op.ints(axes)},
                                     {{"keepdim", op.attribute("keepdim")}});
  ir::Value* const count =
      op.emit("divide", {op.cast(op.emit("numel", {x}), dtype), op.cast(op.emit("numel", {mean}), dtype)});
  ir::Value* const freedom = op.emit("subtract", {count, op.like(x, op.attribute("correction").real())});
  // It is 0 if the correction exceeds the count.
  ir::Value* const is_free = op.cast(op.emit("greater_equal", {freedom, op.like(x, 0)}), dtype);
  ir::Value* const result = op.emit("divide", {op.emit("multiply", {squares, is_free}), op.emit("abs", {freedom})});
  return {op.cast(op.op().name == "pd_op.std" ? op.emit("sqrt", {result}) : result, op.dtype_of(op.operand("x")))};
}

Values rms_norm(Rewriter& op) {
  if (!op.target_lacks_op() && !op.serves(Release::k26) && op.operand("norm_weight") != nullptr) return {};
  ir::Value* x = widened(op, op.operand("x"));
  const DType dtype = op.dtype_of(op.operand("x"));
  const Shape shape = x->type.tensor().shape;
  const int64_t first = checked_axis(op.attribute("begin_norm_axis").integer(), std::ssize(shape));
  const auto per_column = [&](std::string_view name) {
    ir::Value* const vector = op.cast(op.operand(name), op.dtype_of(x));
    return first + 1 == std::ssize(shape)
               ? vector
               : op.emit("reshape", {vector, op.ints(known_sizes({shape.begin() + first, shape.end()}))});
  };
  if (op.operand("residual") != nullptr) {
    x = op.emit("add", {x, op.cast(op.operand("residual"), op.dtype_of(x))});
    if (op.operand("bias") != nullptr) x = op.emit("add", {x, per_column("bias")});
  }
  ir::Value* const square =
      op.emit("mean", {op.emit("square", {x}), op.ints(axis_range(first, std::ssize(shape)))}, {{"keepdim", true}});
  ir::Value* const factor = op.emit("rsqrt", {op.emit("add", {square, op.like(x, op.attribute("epsilon").real())})});
  ir::Value* y = op.emit("multiply", {x, factor});
  if (op.operand("norm_weight") != nullptr) y = op.emit("multiply", {y, per_column("norm_weight")});
  if (op.operand("norm_bias") != nullptr) y = op.emit("add", {y, per_column("norm_bias")});
  return {op.cast(y, dtype), op.emit("assign", {op.cast(x, dtype)}), op.emit("reshape", {factor, op.ints({-1})})};
}

Values reduce_as(Rewriter& op) {
  const Shape& from = op.operand("x")->type.tensor().shape;
  const Ints to = known_sizes(op.operand("target")->type.tensor().shape);
  const int64_t added = std::ssize(from) - std::ssize(to);
  Ints axes = axis_range(0, added);
  for (int64_t axis = 0; axis < std::ssize(to); ++axis) {
    if (to[axis] == 1) axes.push_back(added + axis);
  }
  ir::Value* const x = op.cast(op.operand("x"), op.dtype_of(op.op().results[0]));
  return {op.emit("reshape", {axes.empty() ? x : op.emit("sum", {x, op.ints(axes)}), op.ints(to)})};
}

Values data_norm(Rewriter& op) {
  if (op.attribute("slot_dim").integer() > 0) return {};
  ir::Value* const means = op.emit("divide", {op.operand("batch_sum"), op.operand("batch_size")});
  ir::Value* const scales =
      op.emit("sqrt", {op.emit("divide", {op.operand("batch_size"), op.operand("batch_square_sum")})});
  ir::Value* y = op.emit("multiply", {op.emit("subtract", {op.operand("x"), means}), scales});
  if (op.attribute("enable_scale_and_shift").flag())
    y = op.emit("add", {op.emit("multiply", {y, op.operand("scale_w")}), op.operand("bias")});
  return {y, means, scales};
}

constexpr RewriteRule kRules[] = {
    {"legacy.unset", unset},
    {"swiglu", swiglu},
    {"baddbmm", if_missing<baddbmm>},
    {"masked_fill", if_missing<masked_fill>},
    {"linear_v2", if_missing<linear>},
    {"var", if_missing<variance>},
    {"std", if_missing<variance>},
    {"rms_norm", rms_norm},
    {"fused_rms_norm_quant", rms_norm},
    {"reduce_as", if_missing<reduce_as>},
    {"legacy.data_norm", if_missing<data_norm>},
};

}  // namespace

std::span<const RewriteRule> rules_for_missing_ops() { return kRules; }

}  // namespace pirogue
