#include "libconvert/ir/normalize.h"

#include "libconvert/ir/purify.h"
#include "libconvert/ir/verify.h"
#include "libconvert/schema/op_table.h"

namespace pirogue::ir {
namespace {

// Paddle 3.3 gave this name to an op of two operands, which is a special case of the one that had it before.
void respell_rms_norm(Program& program, Op& op) {
  if (op.name != "pd_op.rms_norm" || op.operands.size() != 2 || op.operands[0] == nullptr || op.results.size() != 2)
    return;
  within(name_of(op.source), [&] {
    const int64_t axis = op.operands[0]->type.tensor().rank() - std::ssize(op.attribute("normalized_shape").ints());
    require(axis >= 0, "'normalized_shape' has more axes than the tensor");
    op.attributes = {{"epsilon", op.attribute("epsilon")}, {"begin_norm_axis", axis}};
  });
  op.name = "pd_op.fused_rms_norm_quant";
  op.signature = find_signature(op.name);
  op.operands = {op.operands[0], nullptr, nullptr, op.operands[1], nullptr};
  op.results = {op.results[0], program.add_value(), op.results[1]};
}

void respell(Program& program, Op& op) {
  respell_rms_norm(program, op);
  if (op.name == "pd_op.feed") {
    op.signature = find_signature(kInputOp);
    op.name = kInputOp;
  }
  if (op.name != kIfOp || !op.results.empty()) return;
  for (Block& region : op.regions) {
    if (region.ops.empty() || region.ops.back()->name != kYieldOp) program.append(region, kYieldOp, {});
  }
}

}  // namespace

void normalize(Program& program) {
  walk(program.body, [&](Op& op) { respell(program, op); });
  verify(program);
  std::vector<std::pair<std::string, Value*>> shadows;
  std::erase_if(program.body.ops, [&](const std::unique_ptr<Op>& op) {
    within(name_of(op->source), [&] {
      if (op->name == kOutputOp) op->attribute("name").text();
      if (op->name == kUpdateOp) op->attribute("parameter_name").text();
      if (op->name == kInputOp) {
        op->results[0]->name = op->attribute("name").text();
        op->attributes = {{"name", op->results[0]->name}};
      }
      if (op->name != "builtin.shadow_output") return;
      require(op->operands.size() == 1 && op->operands[0] != nullptr, "it needs one operand");
      shadows.emplace_back(op->attribute("output_name").text(), op->operands[0]);
      if (op->operands[0]->name.empty()) op->operands[0]->name = shadows.back().first;
    });
    return op->name == "builtin.shadow_output";
  });
  if (program.ops_named(kOutputOp).empty()) {
    for (const auto& [name, value] : shadows) program.append_output(name, value);
  }
  purify(program);
  const auto column = [](const auto& op) { return op->name == kOutputOp ? op->attribute("col").integer() : -1; };
  std::ranges::stable_sort(program.body.ops, {}, column);
}

}  // namespace pirogue::ir
