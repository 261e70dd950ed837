#include "libconvert/ops/call.h"

#include "libconvert/core/complex.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {

namespace {

Shape elements_of(const Tensor& tensor) {
  Shape elements;
  for (const int64_t element : tensor.elements<int64_t>()) elements.push_back(std::max(element, -INT64_MAX));
  return elements;
}

// Follows the ops that shape arithmetic is made of, so that what is known of a shape survives beside what is not.
Shape known_elements(Value value) {
  if (const auto* op = value.as<Literal>()) return elements_of(op->value);
  const int64_t count = value.count().value();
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
  } else {
    elements.resize(count);
  }
  return elements;
}

}  // namespace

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

Lod Call::lod(std::string_view name, size_t entry) const { return operand(name)->lod(entry); }

Value Call::offsets(std::string_view name, size_t entry) const {
  const Lod levels = lod(name, entry);
  if (!levels.empty()) return levels.back();
  if (!is_running()) return unknown(graph_, {DType::kInt64, {Dim()}});
  throw Error("the operand '{}' has no sequence offsets", name).with_hint("feed those of an input x as x.lod0");
}

Tensor Call::evaluate(Value value) const {
  if (const auto* op = value.as<Literal>()) return op->value;
  if (!is_running()) throw NotYetKnown();
  return evaluator_->contents(value);
}

Shape Call::sizes_in(Value value) const {
  constexpr int64_t kMostElements = 1 << 20;
  require(value.count().value() <= kMostElements, "{} is too large to be a list of sizes or axes", value.type());
  if (!is_running()) return known_elements(value);
  if (Shape elements = value->is_constant ? known_elements(value) : Shape(1); is_known(elements)) return elements;
  return elements_of(evaluate(value));
}

Values Call::on_host(const Values& inputs, const std::vector<TensorType>& types, HostKernel kernel) const {
  Values results;
  if (!is_running()) {
    for (const TensorType& type : types) results.push_back(unknown(graph_, type));
    return results;
  }
  results = evaluator_->on_host(inputs, std::move(kernel));
  const auto fits = [](Value result, const TensorType& type) {
    return result.dtype() == type.dtype && may_equal(result.shape(), type.shape);
  };
  if (!std::ranges::equal(results, types, fits))
    throw std::logic_error(fmt::format("{} did not give the types {}", op_.name, types));
  return results;
}

Value Call::random_key() const {
  if (!find_composite(*op_.signature)->is_random) throw std::logic_error(op_.name + " is not listed as random");
  return is_running() ? evaluator_->random_key() : unknown(graph_, {DType::kInt64, {}});
}

Shape Call::dims(std::string_view name) const {
  const Item* item = operand(name);
  if (item == nullptr) return shape_of(attribute(name, &ir::Attribute::ints));
  Values parts = item->values;
  // One question stops the program once.
  if (parts.size() > 1 && !std::ranges::all_of(parts, [](Value part) { return part->is_constant; })) {
    for (Value& part : parts) part = cast(reshape(part, {part.count()}), DType::kInt64);
    parts = {concat(parts, 0)};
  }
  Shape dims;
  for (const Value part : parts) std::ranges::copy(sizes_in(part), std::back_inserter(dims));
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
  const std::span items = attribute.is<ir::Attribute::List>() ? std::span(attribute.list()) : std::span(&attribute, 1);
  require(element_count(type.shape) == std::ssize(items), "{} values do not fill {}", items.size(), type);
  if (is_complex(type.dtype)) {
    ir::Attribute::List parts;
    for (const ir::Attribute& item : items) {
      const ir::Attribute::List pair = item.is<ir::Attribute::List>() ? item.list() : ir::Attribute::List{item, 0};
      require(pair.size() == 2, "{} is not a complex number", item);
      parts.insert(parts.end(), pair.begin(), pair.end());
    }
    return from_pairs(attribute_tensor(graph, parts, pairs_type(type)));
  }
  const auto fill = [&]<typename Wide>(Wide (ir::Attribute::*read)() const) {
    absl::InlinedVector<Wide, 8> elements;
    for (const ir::Attribute& item : items) elements.push_back((item.*read)());
    return literal(graph, Tensor::of<Wide>(type, elements));
  };
  return std::ranges::any_of(items, &ir::Attribute::is<double>) ? fill(&ir::Attribute::real)
                                                                : fill(&ir::Attribute::integer);
}

}  // namespace pirogue::core
