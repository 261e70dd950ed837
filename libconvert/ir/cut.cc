#include "libconvert/ir/cut.h"

namespace pirogue::ir {
namespace {

bool is_source(const Op& op) { return op.name == kInputOp || op.name == kParameterOp; }

void mark_operands(const Op& op, std::vector<bool>& read) {
  for (const Value* operand : op.operands) {
    if (operand != nullptr) read[operand->index] = true;
  }
  for (const Block& region : op.regions) {
    for (const auto& inner : region.ops) mark_operands(*inner, read);
  }
}

bool has_read_result(const Op& op, const std::vector<bool>& read) {
  return std::ranges::any_of(op.results, [&](const Value* result) { return read[result->index]; });
}

}  // namespace

Value* find_value(const Program& program, std::string_view name) {
  for (const Op* output : program.ops_named(kOutputOp)) {
    if (output->attribute("name").text() == name) return output->operands.at(0);
  }
  Value* found = nullptr;
  for (const auto& op : program.body.ops) {
    for (Value* result : op->results) {
      if (name.starts_with('%') ? name.substr(1) == std::to_string(result->id)
                                : !name.empty() && name == result->name) {
        found = op->name == kOutputOp ? op->operands.at(0) : result;
      }
    }
  }
  return found;
}

void set_outputs(Program& program, std::span<const std::string> names) {
  std::vector<std::pair<std::string, Value*>> outputs;
  for (const std::string& name : names) {
    Value* value = find_value(program, name);
    if (value == nullptr)
      throw Error("there is no value named '{}' to fetch", name).with_hint("`pirogue dump` lists them all");
    require(value->type.kind != Type::Kind::kList, "cannot fetch '{}': it is a list of tensors", name);
    if (find_named(outputs, name) == nullptr) outputs.emplace_back(name, value);
  }
  std::erase_if(program.body.ops, [](const auto& op) { return op->name == kOutputOp; });
  for (const auto& [name, value] : outputs) program.append_output(name, value);
}

void remove_dead_ops(Program& program) {
  std::vector<bool> read(program.value_count());
  for (size_t i = program.body.ops.size(); i-- > 0;) {
    std::unique_ptr<Op>& op = program.body.ops[i];
    if (op->name == kOutputOp || op->has_effects || is_source(*op) || has_read_result(*op, read)) {
      mark_operands(*op, read);
    } else {
      op.reset();
    }
  }
  std::erase(program.body.ops, nullptr);
}

std::vector<bool> values_read(const Program& program) {
  std::vector<bool> read(program.value_count());
  for (const auto& op : program.body.ops) mark_operands(*op, read);
  return read;
}

void remove_unread_inputs_and_parameters(Program& program) {
  const std::vector<bool> read = values_read(program);
  std::erase_if(program.body.ops, [&](const auto& op) { return is_source(*op) && !has_read_result(*op, read); });
}

}  // namespace pirogue::ir
