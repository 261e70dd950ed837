#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Results combine(const Call& op) {
  Values values;
  for (const Item* operand : op.operands()) {
    require(!operand->is_list && !operand->values.empty(), "only tensors can be combined into a list");
    values.push_back(operand->values[0]);
  }
  return {Item::list(values)};
}

Value list_entry(const Call& op) {
  const Values values = op.list("x");
  const int64_t index = op.integer("index");
  require(index >= 0 && index < std::ssize(values), "a list of {} has no entry {}", values.size(), index);
  return values[index];
}

Results list_entries(const Call& op) {
  const Values values = op.list("x");
  return {values.begin(), values.end()};
}

Value parameter(const Call& op) {
  return op.graph().add(Parameter{op.text("parameter_name"), op.op().results.at(0)->type.tensor()});
}

constexpr Composite kOps[] = {
    {"builtin.combine", combine},
    {"builtin.slice", list_entry},
    {"builtin.split", list_entries},
    {"builtin.parameter", parameter},
    {"data", [](const Call& op) { return unknown(op.graph(), op.op().results.at(0)->type.tensor()); }},
    {"fetch", [](const Call& op) { return op.input("x"); }},
};

}  // namespace

Family builtin_ops() { return kOps; }

}  // namespace pirogue::core
