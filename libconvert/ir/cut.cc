#include "libconvert/ir/cut.h"

namespace pirogue::ir {
namespace {

bool is_named(const Value* value, std::string_view name) {
  return name.starts_with('%') ? name.substr(1) == std::to_string(value->id) : !name.empty() && name == value->name;
}

void refuse_inner_value(const Program& program, std::string_view name) {
  walk(program.body, [&](const Op& op) {
    require(std::ranges::none_of(op.results, [&](const Value* result) { return is_named(result, name); }),
            "cannot fetch '{}': {} makes it inside a branch or loop, which does not hand it out", name, op.source);
  });
}

}  // namespace

Value* find_value(const Program& program, std::string_view name) {
  for (const Op* output : program.ops_named(kOutputOp)) {
    if (output->attribute("name").text() == name) return output->operands.at(0);
  }
  Value* found = nullptr;
  for (const auto& op : program.body.ops) {
    if (op->name == kUpdateOp && op->attribute("parameter_name").text() == name) found = op->operands[0];
    for (Value* result : op->results) {
      if (is_named(result, name)) found = op->name == kOutputOp ? op->operands.at(0) : result;
    }
  }
  return found;
}

void set_outputs(Program& program, std::span<const std::string> names) {
  std::vector<std::pair<std::string, Value*>> outputs;
  for (const std::string& name : names) {
    Value* value = find_value(program, name);
    if (value == nullptr) refuse_inner_value(program, name);
    if (value == nullptr)
      throw Error("there is no value named '{}' to fetch", name).with_hint("`pirogue dump` lists them all");
    require(value->type.kind != Type::Kind::kList && !value->type.is_array(),
            "cannot fetch '{}': it is a list of tensors", name);
    if (find_named(outputs, name) == nullptr) outputs.emplace_back(name, value);
  }
  std::erase_if(program.body.ops, [](const auto& op) { return op->name == kOutputOp; });
  for (const auto& [name, value] : outputs) program.append_output(name, value);
}

std::vector<bool> values_read(const Program& program) {
  std::vector<bool> read(program.value_count());
  walk(program.body, [&](const Op& op) {
    for (const Value* operand : op.operands) {
      if (operand != nullptr) read[operand->index] = true;
    }
  });
  return read;
}

void remove_unread(Program& program, std::string_view kind) {
  const std::vector<bool> read = values_read(program);
  std::erase_if(program.body.ops, [&](const auto& op) { return op->name == kind && !read[op->results[0]->index]; });
}

}  // namespace pirogue::ir
