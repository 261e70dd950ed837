#include "libconvert/legacy/op_translation.h"

#include "libconvert/formats/dtype_codes.h"

namespace pirogue::legacy {
namespace {

ir::Value*& first_in(ValueSlots& slots, std::string_view slot) {
  std::vector<ir::Value*>* values = find_named(slots, slot);
  require(values != nullptr, "the slot {} is empty", slot);
  return values->front();
}

template <typename Pairs>
void erase_named(Pairs& pairs, std::string_view name) {
  std::erase_if(pairs, [&](const auto& pair) { return pair.first == name; });
}

}  // namespace

ir::Attribute dtype_from_code(const ir::Attribute& code) {
  if (code.is<std::string>()) return code;
  if (code.integer() < 0) return ir::kUndefinedDType;
  const DTypeCodes* codes = find_codes(&DTypeCodes::legacy, code.integer());
  if (codes == nullptr) throw Unsupported("the dtype with the code {} is not supported", code);
  return codes->dtype;
}

ir::Value*& OpTranslation::input(std::string_view slot) { return first_in(inputs_, slot); }
ir::Value*& OpTranslation::output(std::string_view slot) { return first_in(outputs_, slot); }
void OpTranslation::drop_output(std::string_view slot) { erase_named(outputs_, slot); }

void OpTranslation::set_output(const std::string& slot, std::vector<ir::Value*> values) {
  drop_output(slot);
  if (!has_output(slot)) return;
  const size_t named = find_named(op_.outputs, slot)->size();
  require(named == values.size(), "the slot {} names {} variables in place of {}", slot, named, values.size());
  outputs_.emplace_back(slot, std::move(values));
}

void OpTranslation::set_input(const std::string& slot, std::vector<ir::Value*> values) {
  erase_named(inputs_, slot);
  inputs_.emplace_back(slot, std::move(values));
}

std::vector<ir::Value*> OpTranslation::take_input(std::string_view slot) {
  std::vector<ir::Value*>* found = find_named(inputs_, slot);
  if (found == nullptr) return {};
  std::vector<ir::Value*> values = std::move(*found);
  erase_named(inputs_, slot);
  return values;
}

ir::Attribute OpTranslation::attribute(std::string_view name, const ir::Attribute& fallback) const {
  const ir::Attribute* found = find_named(op_.attributes, name);
  return found != nullptr ? *found : fallback;
}

void OpTranslation::set_attribute(const std::string& name, ir::Attribute value) {
  erase_named(op_.attributes, name);
  op_.attributes.emplace_back(name, std::move(value));
}

void OpTranslation::expect(std::string_view name, const ir::Attribute& usual) const {
  const ir::Attribute value = attribute(name, usual);
  if (name_of(value) != name_of(usual)) throw Unsupported("'{}' = {} is not supported", name, value);
}

ir::Type OpTranslation::declared_output(std::string_view slot) const {
  const std::vector<std::string>* names = find_named(op_.outputs, slot);
  return names != nullptr ? context_.declared_type(names->front()) : ir::Type{};
}

ir::Op& OpTranslation::append(std::string_view name, std::vector<ir::Value*> operands, ir::Attributes attributes) {
  ir::Op& op = context_.program.append(context_.block, name, std::move(operands), std::move(attributes));
  op.source = op_.source;
  return op;
}

std::vector<ir::Value*> OpTranslation::emit_all(std::string_view name, std::vector<ir::Value*> operands,
                                                ir::Attributes attributes) {
  ir::Op& op = append(name, std::move(operands), std::move(attributes));
  context_.inference.infer(op);
  return op.results;
}

ir::Value* OpTranslation::emit(std::string_view name, std::vector<ir::Value*> operands, ir::Attributes attributes) {
  return emit_all(name, std::move(operands), std::move(attributes)).at(0);
}

ir::Value* OpTranslation::ints(const Ints& values) { return emit("full_int_array", {}, {{"value", values}}); }

ir::Value* OpTranslation::number(const ir::Attribute& value) {
  const DType dtype = !value.is<double>() ? DType::kInt64 : value.is_float32() ? DType::kFloat32 : DType::kFloat64;
  return emit("full", {}, {{"shape", Ints{1}}, {"value", value}, {"dtype", dtype}, {"place", "cpu"}});
}

std::optional<ir::Attribute> OpTranslation::attribute_for(const Field& field) const {
  for (const std::string& name : field.legacy_names) {
    if (const ir::Attribute* found = find_named(op_.attributes, name)) {
      return field.type == FieldType::kDType ? dtype_from_code(*found) : *found;
    }
  }
  return field.fallback;
}

ir::Value* OpTranslation::mutable_operand(const Field& field, std::vector<ir::Value*> tensors) {
  if (tensors.size() > 1) return emit("builtin.combine", std::move(tensors));
  if (!tensors.empty()) return tensors[0];
  const std::optional<ir::Attribute> constant = attribute_for(field);
  require(constant.has_value(), "the attribute '{}' is missing", field.legacy_names.back());
  return within(fmt::format("attribute '{}'", field.legacy_names.back()),
                [&] { return field.type == FieldType::kInts ? ints(constant->ints()) : number(*constant); });
}

ir::Value* OpTranslation::operand_for(const Field& field) {
  std::vector<ir::Value*> tensors;
  for (const std::string& slot : field.legacy_names) {
    std::vector<ir::Value*> values = take_input(slot);
    if (tensors.empty()) tensors = std::move(values);
  }
  if (field.type != FieldType::kTensor) return mutable_operand(field, std::move(tensors));
  require(field.optional || !tensors.empty(), "the slot {} is empty", field.legacy_names[0]);
  if (tensors.empty()) return nullptr;
  return field.is_list ? emit("builtin.combine", std::move(tensors)) : tensors[0];
}

void OpTranslation::by_table(std::string_view row) {
  const Signature& signature = *(row.empty() ? find_legacy_signature(type()) : find_signature(row));
  std::vector<ir::Value*> operands;
  for (const Field& field : signature.operands) operands.push_back(operand_for(field));
  if (!inputs_.empty()) throw Unsupported("a tensor for '{}' is not supported", inputs_[0].first);
  ir::Attributes attributes;
  for (const Field& field : signature.attributes) {
    if (std::optional<ir::Attribute> value = attribute_for(field))
      attributes.emplace_back(field.name, std::move(*value));
  }
  ir::Op& op = append(signature.name, std::move(operands), std::move(attributes));

  const auto slot = [&](size_t result) -> const std::string& {
    const auto& names = signature.results[result].legacy_names;
    const auto present = std::ranges::find_if(names, [&](const auto& name) { return find_named(op_.outputs, name); });
    return present != names.end() ? *present : names[0];
  };
  const auto variables = [&](size_t result) { return find_named(op_.outputs, slot(result)); };
  for (size_t i = 0; i < op.results.size(); ++i) {
    if (variables(i) == nullptr) continue;
    ir::Type& declared = op.results[i]->type;
    declared.kind = signature.results[i].is_list ? ir::Type::Kind::kList : ir::Type::Kind::kTensor;
    for (const std::string& name : *variables(i)) {
      const ir::Type type = context_.declared_type(name);
      if (type.tensors.empty()) throw Unsupported("'{}' is not a dense tensor, which is not supported", name);
      if (type.is_array()) declared.kind = type.kind;
      declared.tensors.push_back(type.tensors[0]);
    }
  }
  context_.inference.infer(op);

  for (size_t i = 0; i < op.results.size(); ++i) {
    if (variables(i) == nullptr) continue;
    std::vector<ir::Value*> values{op.results[i]};
    if (signature.results[i].is_list) {
      values.resize(variables(i)->size());
      for (size_t entry = 0; entry < values.size(); ++entry) {
        values[entry] = emit("builtin.slice", {op.results[i]}, {{"index", static_cast<int64_t>(entry)}});
      }
    }
    outputs_.emplace_back(slot(i), std::move(values));
  }
}

}  // namespace pirogue::legacy
