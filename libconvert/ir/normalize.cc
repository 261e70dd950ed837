#include "libconvert/ir/normalize.h"

#include "libconvert/ir/purify.h"
#include "libconvert/ir/verify.h"
#include "libconvert/schema/op_table.h"

namespace pirogue::ir {
namespace {

void respell(Program& program, Op& op) {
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
