#include "libconvert/ops/call.h"

namespace pirogue::core {

const Item* Call::operand(std::string_view name) const {
  const std::vector<Field>& fields = op_.signature->operands;
  const auto field = std::ranges::find(fields, name, &Field::name);
  if (field == fields.end()) return nullptr;
  const Item* item = operands_[field - fields.begin()];
  require(field->optional || item->is_list || !item->values.empty(), "the operand '{}' is missing", name);
  return item;
}

Value Call::optional_input(std::string_view name) const {
  const Item& item = *operand(name);
  require(!item.is_list, "the operand '{}' must be a tensor, not a list", name);
  return item.values.empty() ? Value() : item.values[0];
}

Value Call::input(std::string_view name) const {
  const Value value = optional_input(name);
  require(static_cast<bool>(value), "the operand '{}' is missing", name);
  return value;
}

Values Call::list(std::string_view name) const { return operand(name)->values; }

Value Call::scalar(std::string_view name, DType dtype) const {
  if (operand(name) == nullptr) return attribute_tensor(graph_, op_.attribute(name), {dtype, {}});
  const Value value = input(name);
  require(may_equal(value.count(), 1), "'{}' must be a single number, not {}", name, value.type());
  return cast(reshape(value, {}), dtype);
}

Tensor Call::evaluate(Value value) const {
  if (const auto* op = value.as<Literal>()) return op->value;
  if (!evaluator_) throw NotYetKnown();
  return evaluator_(value);
}

// Follows the ops that shape arithmetic is made of, so that what is known of a shape survives beside what is not.
Shape Call::known_elements(Value value) const {
  const int64_t count = value.count().value();
  constexpr int64_t kMostElements = 1 << 20;
  require(count <= kMostElements, "{} is too large to be a list of sizes or axes", value.type());
  const bool is_index = size_of(value.dtype()) >= 4 && is_integer(value.dtype());
  if (value.as<Reshape>() != nullptr || (value.as<Cast>() != nullptr && is_index)) return known_elements(value.input());
  Shape elements;
  if (const auto* op = value.as<Concat>(); op != nullptr && op->axis == 0) {
    for (const Value part : value->inputs) std::ranges::copy(known_elements(part), std::back_inserter(elements));
  } else if (const auto* cut = value.as<Slice>();
             cut != nullptr && value.rank() == 1 && may_reach(64, value.input().count())) {
    const Shape whole = known_elements(value.input());
    for (int64_t i = 0; i < count; ++i) elements.push_back(whole[cut->starts[0] + i * cut->steps[0]]);
  } else if (value.as<Broadcast>() != nullptr && value.input().count() == 1) {
    elements.assign(count, known_elements(value.input())[0]);
  } else if (value.as<Literal>() != nullptr || evaluator_) {
    for (const int64_t element : evaluate(value).elements<int64_t>()) elements.push_back(std::max(element, -INT64_MAX));
  } else {
    elements.resize(count);
  }
  return elements;
}

Shape Call::dims(std::string_view name) const {
  const Item* item = operand(name);
  if (item == nullptr) return shape_of(attribute(name, &ir::Attribute::ints));
  Shape dims;
  for (const Value value : item->values) std::ranges::copy(known_elements(value), std::back_inserter(dims));
  return dims;
}

Dim Call::dim(std::string_view name) const {
  const Shape values = dims(name);
  require(values.size() == 1, "'{}' must be a single integer, not {}", name, values);
  return values[0];
}

std::vector<double> Call::reals(std::string_view name) const {
  if (operand(name) != nullptr) return evaluate(input(name)).elements<double>();
  std::vector<double> values;
  for (const ir::Attribute& item : attribute(name, &ir::Attribute::list)) values.push_back(item.real());
  return values;
}

DType Call::dtype(std::string_view name) const {
  const std::optional<DType> dtype = optional_dtype(name);
  require(dtype.has_value(), "the attribute '{}' names no dtype", name);
  return *dtype;
}

bool Call::channels_last() const {
  const std::string_view format = text("data_format");
  if (format == "NHWC" || format == "NLC" || format == "NDHWC") return true;
  require(format.starts_with("NC") || format == "AnyLayout", "'{}' is not a data format", format);
  return false;
}

Value attribute_tensor(Graph& graph, const ir::Attribute& attribute, const TensorType& type) {
  require_real(type.dtype);
  const std::span items = attribute.is<ir::Attribute::List>() ? std::span(attribute.list()) : std::span(&attribute, 1);
  require(element_count(type.shape) == std::ssize(items), "{} values do not fill {}", items.size(), type);
  const auto fill = [&]<typename Wide>(Wide (ir::Attribute::*read)() const) {
    absl::InlinedVector<Wide, 8> elements;
    for (const ir::Attribute& item : items) elements.push_back((item.*read)());
    return literal(graph, Tensor::of<Wide>(type, elements));
  };
  return std::ranges::any_of(items, &ir::Attribute::is<double>) ? fill(&ir::Attribute::real)
                                                                : fill(&ir::Attribute::integer);
}

}  // namespace pirogue::core
