#include "libconvert/lower/lowering.h"

#include "libconvert/ops/registry.h"
#include "libconvert/schema/op_table.h"

namespace pirogue::core {
namespace {

void share_offsets(std::span<const Item* const> operands, Item& result) {
  for (const Item* operand : operands) {
    if (operand->lods.empty() || operand->lods[0].empty() || operand->values[0].rank() == 0) continue;
    for (const Value value : result.values) {
      const bool has_its_rows = value.rank() > 0 && value.dim(0) == operand->values[0].dim(0);
      result.lods.push_back(has_its_rows ? operand->lods[0] : Lod());
    }
    return;
  }
}

}  // namespace

Results lower(const ir::Op& op, absl::FunctionRef<const Item&(const ir::Value&)> item_of, Graph& graph,
              ir::Semantics semantics, Evaluator* evaluator) {
  const Signature& signature = *op.signature;
  const bool takes_any_number = op.name == "builtin.combine";
  require(takes_any_number || op.operands.size() == signature.operands.size(), "it has {} operands in place of {}",
          op.operands.size(), signature.operands.size());
  static const Item kAbsent;
  absl::InlinedVector<const Item*, 6> operands;
  for (const ir::Value* operand : op.operands) operands.push_back(operand != nullptr ? &item_of(*operand) : &kAbsent);

  graph.set_source(&op);
  const Call call(op, operands, graph, semantics, evaluator);
  Results results =
      std::visit([&](auto lower_op) { return Results{lower_op(call)}; }, find_composite(signature)->lower);
  require(op.results.size() == results.size(), "it has {} results in place of {}", op.results.size(), results.size());
  for (Item& result : results) {
    if (result.lods.empty() && !signature.name.starts_with("pd_op.shape")) share_offsets(operands, result);
  }
  return results;
}

}  // namespace pirogue::core
