#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Results combine(const Call& op) {
  Item list;
  list.is_list = true;
  for (const Item* operand : op.operands()) {
    require(!operand->is_list && !operand->values.empty(), "only tensors can be combined into a list");
    list.values.push_back(operand->values[0]);
    list.lods.push_back(operand->lod());
  }
  return {list};
}

Results list_entry(const Call& op) {
  const Values values = op.list("x");
  const int64_t index = op.integer("index");
  require(index >= 0 && index < std::ssize(values), "a list of {} has no entry {}", values.size(), index);
  return {Item(values[index], op.lod("x", index))};
}

Results list_entries(const Call& op) {
  Results results;
  for (const Value value : op.list("x")) results.push_back(Item(value, op.lod("x", results.size())));
  return results;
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
};

}  // namespace

Family builtin_ops() { return kOps; }

}  // namespace pirogue::core
