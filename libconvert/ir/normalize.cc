#include "libconvert/ir/normalize.h"

namespace pirogue::ir {
namespace {

void become(Op& op, const Signature* signature) {
  op.signature = signature;
  op.name = signature->name;
}

bool is_quantization(const Op& op) {
  return op.name.ends_with("quantize_linear") || op.name.find("_abs_max") != std::string::npos;
}

// What a quantisation op overwrites is its scale, which in inference stays as it is.
void forward_scale(const Op& op, std::vector<Value*>& overwritten_by) {
  const std::vector<Field>& results = op.signature->results;
  const size_t scale = std::ranges::find(results, "out_scale", &Field::name) - results.begin();
  if (scale < op.results.size() && op.operands.size() > 1 && op.signature->operands.size() > 1 &&
      op.signature->operands[1].name.ends_with("scale")) {
    overwritten_by[op.results[scale]->index] = op.operands[1];
  }
}

// Later readers of what an op overwrote now read its result.
void make_pure(Program& program) {
  std::vector<Value*> overwritten_by(program.value_count());
  std::vector<bool> is_parameter(program.value_count());
  walk(program.body, [&](Op& op) {
    for (Value*& operand : op.operands) {
      while (operand != nullptr && overwritten_by[operand->index] != nullptr) operand = overwritten_by[operand->index];
    }
    if (op.name == kParameterOp) is_parameter[op.results.at(0)->index] = true;
    const bool in_place = op.name.ends_with('_');
    if (in_place && op.signature == nullptr) {
      if (const Signature* pure = find_signature(op.name.substr(0, op.name.size() - 1))) become(op, pure);
    }
    if (in_place && op.signature != nullptr && is_quantization(op)) return forward_scale(op, overwritten_by);
    if (op.signature == nullptr) op.has_effects = in_place || op.results.empty() || !op.regions.empty();
    // What batch_norm overwrites is its statistics, and only in training.
    if (!in_place || op.signature == nullptr || op.name == "pd_op.batch_norm") return;
    const size_t place = op.name == "pd_op.assign_out_" || op.name == "pd_op.where" ? 1 : 0;
    if (op.operands.size() <= place || op.results.empty() || op.operands[place] == nullptr) return;
    const Value& target = *op.operands[place];
    if (is_parameter[target.index]) {
      op.has_effects = true;
      op.problem = {fmt::format("updating the parameter '{}' is not supported", target.name)};
    }
    if (target.type.is_tensor()) overwritten_by[target.index] = op.results[0];
  });
}

}  // namespace

void normalize(Program& program) {
  std::vector<std::pair<std::string, Value*>> shadows;
  std::erase_if(program.body.ops, [&](const std::unique_ptr<Op>& op) {
    if (op->name == "pd_op.feed") become(*op, find_signature(kInputOp));
    within(name_of(op->source), [&] {
      if (op->name == kInputOp || op->name == kOutputOp || op->name == kParameterOp) {
        require(op->results.size() == 1, "it has {} results in place of 1", op->results.size());
      }
      if (op->name == kOutputOp || op->name == "builtin.shadow_output") {
        require(op->operands.size() == 1 && op->operands[0] != nullptr, "it needs one operand");
        op->attribute(op->name == kOutputOp ? "name" : "output_name").text();
      }
      if (op->name == kInputOp) {
        op->results[0]->name = op->attribute("name").text();
        op->attributes = {{"name", op->results[0]->name}};
      }
    });
    if (op->name != "builtin.shadow_output") return false;
    shadows.emplace_back(op->attribute("output_name").text(), op->operands[0]);
    if (op->operands[0]->name.empty()) op->operands[0]->name = shadows.back().first;
    return true;
  });
  if (program.ops_named(kOutputOp).empty()) {
    for (const auto& [name, value] : shadows) program.append_output(name, value);
  }
  make_pure(program);
  const auto column = [](const auto& op) { return op->name == kOutputOp ? op->attribute("col").integer() : -1; };
  std::ranges::stable_sort(program.body.ops, {}, column);
}

}  // namespace pirogue::ir
