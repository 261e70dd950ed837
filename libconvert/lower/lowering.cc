#include "libconvert/lower/lowering.h"

#include "libconvert/ops/registry.h"

namespace pirogue::core {

Item& Lowering::operator[](const ir::Value& value) {
  if (items_.size() < program_.value_count()) items_.resize(program_.value_count());
  return items_[value.index];
}

void Lowering::lower(const ir::Op& op) {
  const Signature& signature = *op.signature;
  const bool takes_any_number = op.name == "builtin.combine";
  require(takes_any_number || op.operands.size() == signature.operands.size(), "it has {} operands in place of {}",
          op.operands.size(), signature.operands.size());
  static const Item kAbsent;
  absl::InlinedVector<const Item*, 6> operands;
  for (const ir::Value* operand : op.operands) operands.push_back(operand != nullptr ? &(*this)[*operand] : &kAbsent);

  graph_.set_source(&op);
  const Call call(op, operands, graph_, program_.semantics, evaluator_);
  Results results =
      std::visit([&](auto lower_op) { return Results{lower_op(call)}; }, find_composite(signature)->lower);
  require(op.results.size() == results.size(), "it has {} results in place of {}", op.results.size(), results.size());
  for (size_t i = 0; i < results.size(); ++i) (*this)[*op.results[i]] = std::move(results[i]);
}

Values lower(const ir::Program& program, Graph& graph, const InputTypes& inputs, const Pins& pins,
             Evaluator evaluator) {
  Lowering lowering(program, graph, std::move(evaluator));
  for (size_t i = 0; i < inputs.size(); ++i) {
    lowering[*inputs[i].first] = graph.add(Input{static_cast<int64_t>(i), inputs[i].second});
  }
  Values outputs;
  for (const auto& op : program.body.ops) {
    try {
      graph.set_source(op.get());
      if (op->name != ir::kInputOp) lowering.lower(*op);
      for (const ir::Value* result : op->results) {
        const auto pin = pins.find(result);
        if (pin == pins.end()) continue;
        for (Value& value : lowering[*result].values) {
          value =
              make(Reshard{pin->second ? Placement{checked_axis(*pin->second, value.rank())} : Placement{}}, {value});
        }
      }
      if (op->name == ir::kOutputOp) outputs.push_back(lowering[*op->results[0]].values[0]);
    } catch (Error& error) {
      error.locate(name_of(op->source));
      throw;
    }
  }
  return outputs;
}

}  // namespace pirogue::core
