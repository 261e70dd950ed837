// Ops that every release has, but that releases compute differently. They become ops on which all agree.
#include <cmath>

#include "libconvert/ops/math/promotion.h"
#include "libconvert/target/rewriter.h"

namespace pirogue {
namespace {

using Values = Rewriter::Values;

// Adding just under a half is exact where adding a half would round up.
ir::Value* round_away(Rewriter& op, ir::Value* x) {
  const double almost_half = op.dtype_of(x) == DType::kFloat64 ? std::nextafter(0.5, 0.0) : std::nextafter(0.5F, 0.0F);
  return op.emit("multiply", {op.emit("floor", {op.emit("add", {op.emit("abs", {x}), op.like(x, almost_half)})}),
                              op.emit("sign", {x})});
}

ir::Value* round_even(Rewriter& op, ir::Value* x) {
  ir::Value* const away = round_away(op, x);
  ir::Value* const is_tie =
      op.emit("greater_equal", {op.emit("abs", {op.emit("subtract", {x, away})}), op.like(x, 0.5)});
  ir::Value* const half = round_away(op, op.emit("multiply", {x, op.like(x, 0.5)}));
  return op.emit("where", {is_tie, op.emit("add", {half, half}), away});
}

Values round(Rewriter& op) {
  ir::Value* x = op.operand("x");
  const DType dtype = op.dtype_of(x);
  const int64_t decimals = op.attribute("decimals").integer();
  if (!is_float(dtype)) return {};
  if (!op.changes_meaning() && (decimals == 0 || !op.serves(Release::k26))) return {};
  if (size_of(dtype) == 2) x = op.cast(x, DType::kFloat32);
  ir::Value* const shift = decimals != 0 ? op.like(x, std::pow(10, std::abs(decimals))) : nullptr;
  if (decimals != 0) x = op.emit(decimals > 0 ? "multiply" : "divide", {x, shift});
  x = op.has_old_meaning() ? round_away(op, x) : round_even(op, x);
  if (decimals != 0) x = op.emit(decimals > 0 ? "divide" : "multiply", {x, shift});
  return {op.cast(x, dtype)};
}

// Up to 3.0, floats closer than 1e-8 are equal. From a quarter on, no two float32 are that close.
Values compare(Rewriter& op) {
  ir::Value* x = op.operand("x");
  ir::Value* y = op.operand("y");
  const DType dtype = op.dtype_of(x);
  const auto is_large = [&](const ir::Value* value) {
    return dtype == DType::kFloat32 && std::abs(op.definitions().number(value).value_or(0).real()) >= 0.25;
  };
  if (!op.changes_meaning() || !is_float(dtype) || dtype == DType::kFloat16 || is_large(x) || is_large(y)) return {};
  if (dtype == DType::kBfloat16) x = op.cast(x, DType::kFloat32);
  if (dtype == DType::kBfloat16) y = op.cast(y, DType::kFloat32);
  ir::Value* same = op.emit("logical_and", {op.emit("less_equal", {x, y}), op.emit("greater_equal", {x, y})});
  if (op.has_old_meaning()) {
    ir::Value* const distance = op.emit("abs", {op.emit("subtract", {x, y})});
    same = op.emit("logical_or", {same, op.emit("less_than", {distance, op.like(x, 1e-8)})});
  }
  return {op.op().name == "pd_op.equal" ? same : op.emit("logical_not", {same})};
}

// Paddle 3.1 does not bring this op up from version 1.
Values kthvalue(Rewriter& op) {
  if (!op.serves(Release::k30) || !op.serves(Release::k31)) return {};
  const int64_t k = op.attribute("k").integer();
  const int64_t rank = op.operand("x")->type.tensor().rank();
  const int64_t axis = checked_axis(op.attribute("axis").integer(), std::max<int64_t>(rank, 1));
  Values results = op.emit_all("argsort", {op.operand("x")}, {{"axis", axis}, {"stable", true}});
  for (ir::Value*& result : results) {
    if (rank == 0) break;
    result = op.emit("slice", {result, op.ints({k - 1}), op.ints({k})},
                     {{"axes", Ints{axis}},
                      {"infer_flags", Ints{1}},
                      {"decrease_axis", op.attribute("keepdim").flag() ? Ints{} : Ints{axis}}});
  }
  return results;
}

// No release promotes all the pairs that pirogue does.
Values same_dtypes(Rewriter& op) {
  const TensorType& x = op.operand("x")->type.tensor();
  const TensorType& y = op.operand("y")->type.tensor();
  if (x.dtype == y.dtype) return {};
  const DType dtype = core::promoted_dtype(x, y);
  return {op.emit(op.op().name, {op.cast(op.operand("x"), dtype), op.cast(op.operand("y"), dtype)})};
}

// The older releases have no kernel to round integers with.
Values whole_already(Rewriter& op) {
  ir::Value* const x = op.op().operands.at(0);
  return is_integer(op.dtype_of(x)) && (op.serves(Release::k26) || op.serves(Release::k30))
             ? Values{op.emit("assign", {x})}
             : Values{};
}

Values refuse_if(Rewriter& op, bool differs, std::string_view what) {
  if (differs && op.changes_meaning()) throw Unsupported("{} changed in Paddle 3.1", what);
  return {};
}

Values grid_sample(Rewriter& op) {
  return refuse_if(op, op.attribute("mode").text() == "nearest", "the pixel that is nearest at a tie");
}

Values put_along_axis(Rewriter& op) {
  return refuse_if(op, op.attribute("reduce").text() == "mean" && is_integer(op.dtype_of(op.operand("arr"))),
                   "the rounding of a mean of integers");
}

Values linear_resize(Rewriter& op) {
  const Shape& from = op.operand("x")->type.tensor().shape;
  const Shape& to = op.op().results[0]->type.tensor().shape;
  const bool keeps_all = std::ranges::equal(from, to, [](Dim before, Dim after) { return after != 1 || before == 1; });
  return refuse_if(op, !keeps_all && !op.attribute("align_corners").flag(), "resizing to a size of 1");
}

Values matrix_rank(Rewriter& op) { return refuse_if(op, true, "the dtype of its result"); }

constexpr RewriteRule kRules[] = {
    {"add", same_dtypes},
    {"subtract", same_dtypes},
    {"multiply", same_dtypes},
    {"divide", same_dtypes},
    {"maximum", same_dtypes},
    {"minimum", same_dtypes},
    {"elementwise_pow", same_dtypes},
    {"floor_divide", same_dtypes},
    {"remainder", same_dtypes},
    {"equal", same_dtypes},
    {"not_equal", same_dtypes},
    {"less_than", same_dtypes},
    {"less_equal", same_dtypes},
    {"greater_than", same_dtypes},
    {"greater_equal", same_dtypes},
    {"floor", whole_already},
    {"ceil", whole_already},
    {"round", whole_already},
    {"round", round},
    {"equal", compare},
    {"not_equal", compare},
    {"kthvalue", kthvalue},
    {"matrix_rank", matrix_rank},
    {"matrix_rank_tol", matrix_rank},
    {"matrix_rank_atol_rtol", matrix_rank},
    {"grid_sample", grid_sample},
    {"put_along_axis", put_along_axis},
    {"linear_interp", linear_resize},
    {"trilinear_interp", linear_resize},
};

}  // namespace

std::span<const RewriteRule> rules_for_meanings() { return kRules; }

}  // namespace pirogue
