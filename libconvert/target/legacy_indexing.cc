// Indices and bounds that Paddle 2.6 reads otherwise than Python does.
#include "libconvert/target/rewriter.h"

namespace pirogue {
namespace {

using Values = Rewriter::Values;

std::optional<Ints> constant_ints(const Rewriter& op, std::string_view name) {
  const std::optional<ir::Attribute::List> items = op.definitions().constant(op.operand(name));
  return items ? std::optional(ir::Attribute(*items).ints()) : std::nullopt;
}

// Place i of an axis is place -1 - i of its mirror image, beyond the ends too.
ir::Value* mirrored(Rewriter& op, std::string_view name, const Ints& steps) {
  if (std::optional<Ints> bounds = constant_ints(op, name)) {
    for (size_t i = 0; i < bounds->size(); ++i) (*bounds)[i] = steps.at(i) < 0 ? -1 - (*bounds)[i] : (*bounds)[i];
    return op.ints(*bounds);
  }
  Values parts = op.definitions().entries(op.operand(name));
  for (ir::Value*& part : parts) part = op.emit("reshape", {op.cast(part, DType::kInt64), op.ints({-1})});
  Ints signs;
  Ints shifts;
  for (const int64_t step : steps) {
    signs.push_back(step < 0 ? -1 : 1);
    shifts.push_back(step < 0 ? -1 : 0);
  }
  ir::Value* const bounds = op.emit("concat", {op.emit("builtin.combine", parts), op.number(0, DType::kInt32)});
  return op.emit("add", {op.emit("multiply", {bounds, op.ints(signs)}), op.ints(shifts)});
}

// Going backwards, 2.6 has its own way with negative ends. Forwards over a flipped tensor, all agree.
Values forward_steps(Rewriter& op) {
  std::optional<Ints> steps = constant_ints(op, "strides");
  const Ints axes = op.attribute("axes").ints();
  if (!steps || steps->size() != axes.size()) return {};
  Ints flipped;
  for (size_t i = 0; i < axes.size(); ++i) {
    if ((*steps)[i] < 0) flipped.push_back(axes[i]);
  }
  if (flipped.empty()) return {};
  Values operands{op.emit("flip", {op.operand("x")}, {{"axis", flipped}}), mirrored(op, "starts", *steps),
                  mirrored(op, "ends", *steps)};
  for (int64_t& step : *steps) step = std::abs(step);
  operands.push_back(op.ints(*steps));
  return {op.emit("strided_slice", operands, op.op().attributes)};
}

// An end before its start is an error there.
Values empty_range(Rewriter& op) {
  const std::optional<Ints> starts = constant_ints(op, "starts");
  const std::optional<Ints> given = constant_ints(op, "ends");
  if (!starts || !given || starts->size() != given->size()) return {};
  Ints ends = *given;
  for (size_t i = 0; i < ends.size(); ++i) {
    if (((*starts)[i] < 0) == (ends[i] < 0)) ends[i] = std::max(ends[i], (*starts)[i]);
  }
  if (ends == *given) return {};
  return {op.emit("slice", {op.operand("input"), op.operand("starts"), op.ints(ends)}, op.op().attributes)};
}

Values forward_axis(Rewriter& op) {
  const std::optional<Ints> axis = constant_ints(op, "axis");
  if (!axis || axis->size() != 1 || axis->front() >= 0) return {};
  Values operands = op.op().operands;
  operands.back() = op.number(static_cast<double>(axis->front() + operands[0]->type.tensor().rank()), DType::kInt32);
  return {op.emit(op.op().name, operands, op.op().attributes)};
}

// The ops along an axis read other elements for a negative index, so theirs are always wrapped. The others fail, so it
// is worth it only for an index that is known to be negative.
Values wrapped_index(Rewriter& op) {
  const std::string& name = op.op().name;
  Values operands = op.op().operands;
  ir::Value* const index = operands[1];
  const std::optional<ir::Attribute::List> items = op.definitions().constant(index);
  const bool is_negative = items && std::ranges::any_of(*items, [](const auto& item) { return item.real() < 0; });
  const ir::Op* choice = op.definitions().op_of(index, "pd_op.where");
  const ir::Op* test = choice != nullptr ? op.definitions().op_of(choice->operands[0], "pd_op.less_than") : nullptr;
  const bool is_wrapped = test != nullptr && test->operands[0] == choice->operands[2];
  const bool may_misread = !items && name.ends_with("along_axis");
  if (is_wrapped || (!is_negative && !may_misread)) return {};

  const std::optional<Ints> axis = name == "pd_op.gather_nd" ? Ints{0}
                                   : name == "pd_op.gather"  ? constant_ints(op, "axis")
                                                             : op.attribute("axis").ints();
  if (!axis || axis->size() != 1) return {};
  const int64_t first = checked_axis(axis->front(), operands[0]->type.tensor().rank());
  const int64_t count = name == "pd_op.gather_nd" ? index->type.tensor().shape.back().value() : 1;
  ir::Value* const sizes =
      op.emit("slice", {op.emit("shape", {operands[0]}), op.ints({first}), op.ints({first + count})},
              {{"axes", Ints{0}}, {"decrease_axis", count == 1 ? Ints{0} : Ints{}}});
  operands[1] = op.emit("where", {op.emit("less_than", {index, op.like(index, 0)}),
                                  op.emit("add", {index, op.cast(sizes, op.dtype_of(index))}), index});
  return {op.emit(name, operands, op.op().attributes)};
}

constexpr RewriteRule kRules[] = {
    {"strided_slice", for_legacy<forward_steps>},
    {"slice", for_legacy<empty_range>},
    {"split", for_legacy<forward_axis>},
    {"split_with_num", for_legacy<forward_axis>},
    {"take_along_axis", for_legacy<wrapped_index>},
    {"put_along_axis", for_legacy<wrapped_index>},
    {"gather", for_legacy<wrapped_index>},
    {"gather_nd", for_legacy<wrapped_index>},
    {"index_select", for_legacy<wrapped_index>},
};

}  // namespace

std::span<const RewriteRule> rules_for_legacy_indexing() { return kRules; }

}  // namespace pirogue
