#include "libconvert/target/retarget.h"

#include <map>

#include "libconvert/ir/prune.h"
#include "libconvert/target/rewriter.h"

namespace pirogue {
namespace {

class Retargeting {
 public:
  Retargeting(ir::Program& program, const Target& target)
      : context_{program, target, ir::Definitions(program), TypeInference(program)},
        replacements_(program.value_count()) {
    for (const auto rules :
         {rules_for_meanings(), rules_for_legacy_forms(), rules_for_legacy_indexing(), rules_for_missing_ops()}) {
      for (const RewriteRule& rule : rules) rules_.emplace(find_signature(rule.op), &rule);
    }
  }

  void rewrite(ir::Block& block) {
    for (std::unique_ptr<ir::Op>& op : std::exchange(block.ops, {})) {
      for (ir::Value*& operand : op->operands) {
        if (operand != nullptr && operand->index < replacements_.size() && replacements_[operand->index] != nullptr)
          operand = replacements_[operand->index];
      }
      for (ir::Block& region : op->regions) rewrite(region);
      (replace(*op, block) ? replaced_ : block.ops).push_back(std::move(op));
    }
  }

  bool changed_any() const { return !replaced_.empty(); }

 private:
  bool replace(ir::Op& op, ir::Block& block) {
    const auto [begin, end] = rules_.equal_range(op.signature);
    return std::any_of(begin, end, [&](const auto& rule) { return !op.problem && apply(*rule.second, op, block); });
  }

  bool apply(const RewriteRule& rule, ir::Op& op, ir::Block& block) {
    Rewriter rewriter(context_, block, op);
    try {
      const Rewriter::Values values = rule.rewrite(rewriter);
      for (size_t i = 0; i < values.size(); ++i) {
        values[i]->name = op.results[i]->name;
        if (values[i]->type.tensors.empty()) values[i]->type = op.results[i]->type;
        replacements_[op.results[i]->index] = values[i];
      }
      return !values.empty();
    } catch (const Error& error) {
      op.problem = {error.what()};
      return false;
    }
  }

  Rewriter::Context context_;
  std::multimap<const Signature*, const RewriteRule*> rules_;
  std::vector<ir::Value*> replacements_;           // by value
  std::vector<std::unique_ptr<ir::Op>> replaced_;  // which the definitions still point to
};

std::optional<std::string> json_fault(const ir::Op& op, const Target& target) {
  for (const Release release : {target.oldest, target.newest}) {
    if (!has_op(release, *op.signature)) return fmt::format("Paddle {} has no such op", release);
  }
  const bool has_doubles = std::ranges::any_of(op.operands, [](const ir::Value* operand) {
    return operand != nullptr && operand->type.is_tensor() && operand->type.tensor().dtype == DType::kFloat64;
  });
  for (const Field& field : has_doubles ? attributes_in(target.oldest, *op.signature) : std::vector<Field>()) {
    if (field.type == FieldType::kF32 && !op.attribute(field.name).is_float32())
      return fmt::format("Paddle {} would round '{}' to a float32", target.oldest, field.name);
  }
  return std::nullopt;
}

}  // namespace

void retarget(ir::Program& program, const Target& target) {
  // What a rule makes may need another rule.
  for (bool changed = true; changed;) {
    Retargeting retargeting(program, target);
    retargeting.rewrite(program.body);
    changed = retargeting.changed_any();
    if (changed) ir::remove_dead_ops(program);
  }
}

void find_json_faults(ir::Program& program, const Target& target) {
  ir::walk(program.body, [&](ir::Op& op) {
    if (op.problem) return;
    if (const std::optional<std::string> fault = json_fault(op, target)) op.problem = {*fault};
  });
}

}  // namespace pirogue
