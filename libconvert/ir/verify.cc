#include "libconvert/ir/verify.h"

#include "libconvert/schema/op_table.h"

namespace pirogue::ir {
namespace {

void require_count(std::string_view what, size_t count, size_t wanted) {
  require(count == wanted, "it has {} {} in place of {}", count, what, wanted);
}

void verify_region(const Block& region, size_t arguments, size_t yields) {
  require_count("region arguments", region.arguments.size(), arguments);
  require(!region.ops.empty() && region.ops.back()->name == kYieldOp, "a region of it does not end in {}", kYieldOp);
  require_count("yielded values", yielded(region).size(), yields);
}

void verify_op(const Op& op) {
  const Signature& row = *op.signature;
  const size_t results = op.results.size();
  require_count("regions", op.regions.size(), op.name == kIfOp ? 2 : op.name == kWhileOp ? 1 : 0);
  for (const Block& region : op.regions)
    verify_region(region, op.name == kWhileOp ? results : 0, op.name == kWhileOp ? results + 1 : results);

  const bool is_select = op.name == "pd_op.select_input";
  require(!is_select || op.operands.size() > 1, "it has nothing to select from");
  if (!is_select && op.name != kYieldOp && op.name != "builtin.combine")
    require_count("operands", op.operands.size(), row.operands.size() + (op.name == kWhileOp ? results : 0));
  if (op.regions.empty() && op.name != "builtin.split") require_count("results", results, row.results.size());
  for (size_t i = 0; i < op.operands.size(); ++i) {
    const Field* field = i < row.operands.size() ? &row.operands[i] : nullptr;
    if (op.operands[i] != nullptr || (field != nullptr && field->optional)) continue;
    throw field != nullptr ? Error("the operand '{}' is missing", field->name) : Error("operand {} is missing", i);
  }
}

bool is_structural(const Op& op) {
  return !op.name.starts_with("pd_op.") || !op.regions.empty() || op.name == kIfOp || op.name == kWhileOp ||
         op.name == kInputOp || op.name == kOutputOp || op.name == "pd_op.select_input" || op.name == "pd_op.assert" ||
         op.name.find("array") != std::string::npos;
}

void verify_block(const Block& block, bool is_body) {
  for (const auto& op : block.ops) {
    // Composites check their own operands, and only if they are needed.
    if (op->signature != nullptr && is_structural(*op)) {
      within(name_of(op->source), [&] {
        verify_op(*op);
        require(op->name != kYieldOp || (!is_body && op == block.ops.back()), "it does not end a region");
        require(is_body || (op->name != kInputOp && op->name != kOutputOp && op->name != kParameterOp),
                "it cannot stand inside a region");
      });
    }
    for (const Block& region : op->regions) verify_block(region, false);
  }
}

}  // namespace

void verify_structure(const Program& program) { verify_block(program.body, true); }

}  // namespace pirogue::ir
