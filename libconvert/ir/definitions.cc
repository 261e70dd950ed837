#include "libconvert/ir/definitions.h"

#include <cmath>

namespace pirogue::ir {
namespace {

std::optional<Attribute> as_held(const Attribute& number, DType dtype) {
  if (!number.is<double>() && !number.is<int64_t>() && !number.is<bool>()) return std::nullopt;
  if (dtype == DType::kFloat64) return number.real();
  if (dtype == DType::kFloat32) return double{static_cast<float>(number.real())};
  if (dtype == DType::kBool) return number.real() != 0;
  if (dtype != DType::kInt32 && dtype != DType::kInt64) return std::nullopt;
  if (!number.is<double>()) return number.integer();
  return std::abs(number.real()) < 0x1p63 ? static_cast<int64_t>(number.real())
         : number.real() > 0              ? INT64_MAX
                                          : INT64_MIN;
}

}  // namespace

Definitions::Definitions(const Program& program) : ops_(program.value_count()) {
  walk(program.body, [&](Op& op) {
    for (const Value* result : op.results) ops_[result->index] = &op;
  });
}

Op* Definitions::op_of(const Value* value, std::string_view name) const {
  Op* const op = value != nullptr && value->index < ops_.size() ? ops_[value->index] : nullptr;
  return op != nullptr && (name.empty() || op->name == name) ? op : nullptr;
}

std::vector<Value*> Definitions::entries(Value* value) const {
  const Op* stack = op_of(value, "pd_op.stack");
  const bool stacks =
      stack != nullptr && stack->operands.size() == 1 && value->type.is_tensor() && value->type.tensor().rank() == 1;
  const Op* combine = op_of(stacks ? stack->operands[0] : value, "builtin.combine");
  return combine != nullptr ? combine->operands : std::vector{value};
}

std::optional<Attribute::List> Definitions::constant(const Value* value) const {
  const Op* op = op_of(value);
  if (op == nullptr || op->problem) return std::nullopt;
  Attribute::List items;
  if (op->name == "builtin.combine" || op->name == "pd_op.stack") {
    const std::vector<Value*> parts = entries(op->results[0]);
    for (const Value* part : parts) {
      const bool is_nested = op_of(part, "pd_op.stack") != nullptr || op_of(part, "builtin.combine") != nullptr;
      const std::optional<Attribute> item = is_nested ? std::nullopt : number(part);
      if (!item) return std::nullopt;
      items.push_back(*item);
    }
    return items;
  }
  constexpr int64_t kMostElements = 64;
  const int64_t count =
      value->type.is_tensor() ? element_count(value->type.tensor().shape).value_or(INT64_MAX) : INT64_MAX;
  if (count > kMostElements) return std::nullopt;
  if (op->name == "pd_op.full") {
    items.assign(count, op->attribute("value"));
  } else if (op->name == "pd_op.full_int_array" || op->name.starts_with("pd_op.assign_value")) {
    const Attribute& values = op->attribute(op->name == "pd_op.full_int_array" ? "value" : "values");
    items = values.is<Attribute::List>() ? values.list() : Attribute::List{values};
  } else {
    return std::nullopt;
  }
  for (Attribute& item : items) {
    const std::optional<Attribute> held = as_held(item, value->type.tensor().dtype);
    if (!held) return std::nullopt;
    item = *held;
  }
  return items;
}

std::optional<Attribute> Definitions::number(const Value* value) const {
  const std::optional<Attribute::List> items = constant(value);
  return items && items->size() == 1 ? std::optional(items->front()) : std::nullopt;
}

}  // namespace pirogue::ir
