#include "libconvert/target/rewriter.h"

namespace pirogue {

bool Rewriter::changes_meaning() const {
  const Target& target = context_.target;
  return !target.is_pirogue && (has_old_meaning() ? target.newest >= Release::k31 : target.oldest <= Release::k30);
}

bool Rewriter::target_lacks_op() const {
  const Signature& row = *op_.signature;
  const Target& target = context_.target;
  if (serves(Release::k26) && (row.legacy_ops.empty() || find_declared_legacy_op(row.legacy_ops[0]) == nullptr))
    return true;
  return target.newest > Release::k26 &&
         !(has_op(std::max(target.oldest, Release::k30), row) && has_op(target.newest, row));
}

ir::Value* Rewriter::operand(std::string_view name) const {
  const std::vector<Field>& fields = op_.signature->operands;
  return op_.operands.at(std::ranges::find(fields, name, &Field::name) - fields.begin());
}

Rewriter::Values Rewriter::emit_all(std::string_view name, Values operands, ir::Attributes attributes) {
  operands.resize(std::max(operands.size(), find_signature(name)->operands.size()));
  for (const ir::Value* operand : operands) {
    if (operand != nullptr && operand->index < first_value_) context_.inference.take_declared(*operand);
  }
  ir::Op& made = context_.program.append(block_, name, std::move(operands), std::move(attributes));
  made.source = op_.source;
  context_.inference.infer(made);
  return made.results;
}

ir::Value* Rewriter::emit(std::string_view name, Values operands, ir::Attributes attributes) {
  return emit_all(name, std::move(operands), std::move(attributes)).at(0);
}

ir::Value* Rewriter::number(double value, DType dtype) {
  return emit("full", {}, {{"shape", Ints{}}, {"value", value}, {"dtype", dtype}});
}

ir::Value* Rewriter::cast(ir::Value* x, DType dtype) {
  return dtype_of(x) == dtype ? x : emit("cast", {x}, {{"dtype", dtype}});
}

}  // namespace pirogue
