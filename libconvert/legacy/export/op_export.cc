#include "libconvert/legacy/export/op_export.h"

#include <cfloat>
#include <cmath>

#include "libconvert/formats/dtype_codes.h"
#include "libconvert/schema/releases.h"

namespace pirogue::legacy {
namespace {

using List = ir::Attribute::List;

// The first of a field's legacy names that the op declares.
const Field* counterpart(const Field& field, const std::vector<Field>& declared,
                         std::optional<bool> is_list = std::nullopt) {
  for (const std::string& name : field.legacy_names) {
    const auto found = std::ranges::find(declared, name, &Field::name);
    if (found != declared.end() && is_list.value_or(found->is_list) == found->is_list) return &*found;
  }
  return nullptr;
}

bool is_list_type(FieldType type) { return type >= FieldType::kI32s && type <= FieldType::kStrs; }

}  // namespace

ir::Value* OpExport::operand(std::string_view name) const {
  const std::vector<Field>& fields = op_.signature->operands;
  return op_.operands.at(std::ranges::find(fields, name, &Field::name) - fields.begin());
}

std::optional<List> OpExport::constant(std::string_view name) const {
  return context_.definitions.constant(operand(name));
}

void OpExport::set_attribute(const std::string& name, ir::Attribute value) {
  if (find_named(made_.attributes, name) == nullptr) made_.attributes.emplace_back(name, std::move(value));
}

bool OpExport::is_skipped(const Field& field) const { return std::ranges::count(skipped_, field.name) > 0; }

// Rounding to float32 does no harm where the op computes in no more than that.
bool OpExport::holds(const Field& attribute, const ir::Attribute& value) const {
  const bool is_narrow = std::ranges::any_of(op_.results, [](const ir::Value* result) {
    return result->type.is_tensor() && is_float(result->type.tensor().dtype) &&
           size_of(result->type.tensor().dtype) <= 4;
  });
  const auto fits = [&](const ir::Attribute& item) {
    switch (attribute.type) {
      case FieldType::kF32: return is_narrow || item.is_float32() || std::abs(item.real()) > FLT_MAX;
      case FieldType::kI32:
      case FieldType::kI32s:
        return std::trunc(item.real()) == item.real() && item.real() >= INT32_MIN && item.real() <= INT32_MAX;
      case FieldType::kI64:
      case FieldType::kI64s:
        return !item.is<double>() || (std::trunc(item.real()) == item.real() && std::abs(item.real()) < 0x1p63);
      default: return true;
    }
  };
  if (!value.is<List>()) return fits(value);
  return (is_list_type(attribute.type) || attribute.type == FieldType::kScalars) &&
         std::ranges::all_of(value.list(), fits);
}

// A variable for each of the integers in a value.
Names OpExport::single_numbers(ir::Value* value) {
  Names names;
  for (const ir::Value* entry : context_.definitions.entries(value)) {
    for (size_t i = 0; i < entry->type.tensors.size(); ++i) {
      const TensorType& type = entry->type.tensors[i];
      const std::string& whole = builder().names_of(entry)[i];
      const Dim count = element_count(type.shape);
      if (!count.known() || type.rank() > 1)
        throw Unsupported("Paddle 2.6 needs to know how many entries '{}' has", whole);
      for (int64_t place = 0; place < count.value(); ++place) {
        names.push_back(count == 1 ? whole : builder().scratch(whole, ir::Type::of({type.dtype, {1}})));
        if (count == 1) break;
        builder().add(
            {{"slice"},
             {{"Input", {whole}}},
             {{"Out", {names.back()}}},
             {{"axes", Ints{0}}, {"starts", Ints{place}}, {"ends", Ints{place + 1}}, {"infer_flags", Ints{1}}}});
      }
    }
  }
  return names;
}

// One vector for a list of single integers.
Names OpExport::stacked(ir::Value* list) {
  const Names entries = single_numbers(list);
  const TensorType& first = list->type.tensors.at(0);
  if (std::ranges::count(list->type.tensors, first) != std::ssize(entries))
    throw Unsupported("Paddle 2.6 needs integers of one type here");
  Names whole{builder().scratch(entries[0], ir::Type::of({first.dtype, {std::ssize(entries)}}))};
  const bool are_scalars = first.rank() == 0;
  builder().add({{are_scalars ? "stack" : "concat"}, {{"X", entries}}, {{are_scalars ? "Y" : "Out", whole}}});
  return whole;
}

// A constant folds back into its attribute. Anything else goes into a slot, or failing that the attribute names it.
void OpExport::export_mutable(const Field& field, ir::Value* value, const Signature& declared) {
  const Field* attribute = counterpart(field, declared.attributes);
  const bool takes_list = attribute != nullptr && is_list_type(attribute->type);
  if (std::optional<List> items = context_.definitions.constant(value); items && attribute != nullptr) {
    // The ends of slices are often as large as can be.
    for (ir::Attribute& item : *items) {
      if (attribute->type == FieldType::kI32s && item.is<int64_t>())
        item = std::clamp<int64_t>(item.integer(), -INT32_MAX, INT32_MAX);
    }
    const ir::Attribute folded = takes_list || items->size() != 1 ? *items : items->front();
    if (attribute->type == FieldType::kStr)
      return set_attribute(std::string(attribute->name), fmt::format("{}", folded.real()));
    if (holds(*attribute, folded)) return set_attribute(std::string(attribute->name), folded);
  }
  const Field* whole = counterpart(field, declared.operands, false);
  const Field* apart = counterpart(field, declared.operands, true);
  const std::vector<ir::Value*> entries = context_.definitions.entries(value);
  const bool is_in_pieces = entries[0] != value || value->type.kind == ir::Type::Kind::kList;
  if (apart != nullptr && (is_in_pieces || whole == nullptr)) {
    set_input(std::string(apart->name), single_numbers(value));
  } else if (whole != nullptr) {
    set_input(std::string(whole->name),
              builder().names_of(value).size() == 1 ? builder().names_of(value) : stacked(value));
  } else if (attribute != nullptr) {
    return set_input(std::string(attribute->name), builder().names_of(value));
  } else {
    throw Unsupported("Paddle 2.6 cannot take '{}' in this form", field.name);
  }
  if (attribute == nullptr || (attribute->fallback && !takes_list)) return;
  // Shape inference reads what is known of the list here.
  List known;
  for (const ir::Value* entry : entries) known.push_back(context_.definitions.number(entry).value_or(-1));
  if (!is_in_pieces) known.assign(element_count(value->type.tensor().shape).value_or(0), -1);
  set_attribute(std::string(attribute->name),
                takes_list ? (holds(*attribute, known) ? known : List(known.size(), -1)) : ir::Attribute(0));
}

void OpExport::export_attribute(const Field& field, const Signature& declared) {
  if (field.type == FieldType::kPlace) return;
  ir::Attribute value = op_.attribute(field.name);
  const Field* attribute = counterpart(field, declared.attributes);
  if (attribute == nullptr && field.fallback && name_of(*field.fallback) == name_of(value)) return;
  if (attribute != nullptr && find_named(made_.attributes, attribute->name) != nullptr) return;
  if (field.type == FieldType::kDType) value = value.dtype() ? codes_of(*value.dtype()).legacy : -1;
  if (attribute == nullptr || !holds(*attribute, value))
    throw Unsupported("Paddle 2.6 has no place for '{}' = {}", field.name, op_.attribute(field.name));
  set_attribute(std::string(attribute->name), std::move(value));
}

void OpExport::export_result(const Field& field, const ir::Value* result, const Signature& declared) {
  const Field* slot = counterpart(field, declared.results);
  const bool is_read = context_.is_read[result->index];
  // A kernel leaves such a result unwritten, and then it cannot be fetched.
  if (is_read && field.name == "out_scale" && element_count(result->type.tensor().shape) == 0) {
    const TensorType& type = result->type.tensor();
    return builder().add({{"fill_constant"},
                          {},
                          {{"Out", builder().define(result)}},
                          {{"shape", known_sizes(type.shape)}, {"dtype", codes_of(type.dtype).legacy}}});
  }
  if (slot != nullptr && find_named(made_.outputs, slot->name) != nullptr) slot = nullptr;
  if (slot == nullptr && is_read) throw Unsupported("Paddle 2.6 does not give the result '{}'", field.name);
  if (std::ranges::count(in_place_, field.name) > 0) {
    builder().alias(result, builder().names_of(operand(field.overwrites)));
  } else if (slot != nullptr && (is_read || !result->type.tensors.empty())) {
    builder().define(result);
  } else {
    return;
  }
  made_.outputs.emplace_back(slot->name, builder().names_of(result));
}

void OpExport::by_table(std::string_view type) {
  const Signature& row = *op_.signature;
  if (type.empty() && !row.legacy_ops.empty()) type = row.legacy_ops[0];
  const Signature* declared = find_declared_legacy_op(type);
  if (declared == nullptr) throw Unsupported("Paddle 2.6 has no such op");
  made_.source.type = type;
  for (size_t i = 0; i < row.operands.size(); ++i) {
    const Field& field = row.operands[i];
    ir::Value* const value = op_.operands.at(i);
    if (is_skipped(field) || value == nullptr || value->type.kind == ir::Type::Kind::kNone) continue;
    if (field.type != FieldType::kTensor) {
      export_mutable(field, value, *declared);
    } else if (const Field* slot = counterpart(field, declared->operands)) {
      set_input(std::string(slot->name), builder().names_of(value));
    } else {
      throw Unsupported("Paddle 2.6 does not take the operand '{}'", field.name);
    }
  }
  for (const Field& slot : declared->operands) {
    if (!slot.optional && find_named(made_.inputs, slot.name) == nullptr)
      throw Unsupported("Paddle 2.6 needs a tensor for '{}'", slot.name);
  }
  for (const Field& field : row.attributes) {
    if (!is_skipped(field)) export_attribute(field, *declared);
  }
  for (size_t i = 0; i < row.results.size(); ++i) export_result(row.results[i], op_.results.at(i), *declared);
  // Kernels write their side results whether or not anything reads them.
  for (const Field& slot : declared->results) {
    if (slot.optional || find_named(made_.outputs, slot.name) != nullptr) continue;
    const bool has_operand =
        !op_.operands.empty() && op_.operands[0] != nullptr && !op_.operands[0]->type.tensors.empty();
    Names& names = made_.outputs.emplace_back(slot.name, Names()).second;
    for (TensorType side : has_operand ? op_.operands[0]->type.tensors : std::vector<TensorType>(1)) {
      if (slot.name == "XShape") side.shape.insert(side.shape.begin(), 0);
      names.push_back(builder().scratch(fmt::format("{}.{}", type, slot.name), ir::Type::of(side)));
    }
  }
  builder().add(std::move(made_));
}

void OpExport::verbatim() {
  const Signature& row = *op_.signature;
  Op made{{op_.name}};
  for (size_t i = 0; i < row.operands.size(); ++i) {
    if (op_.operands[i] != nullptr && !builder().names_of(op_.operands[i]).empty())
      made.inputs.emplace_back(row.operands[i].legacy_names[0], builder().names_of(op_.operands[i]));
    if (op_.operands[i] != nullptr && row.operands[i].type != FieldType::kTensor &&
        builder().names_of(op_.operands[i]).empty())
      made.attributes.emplace_back(row.operands[i].legacy_names.back(), List());
  }
  for (const Field& field : row.attributes)
    made.attributes.emplace_back(field.legacy_names[0], op_.attribute(field.name));
  for (size_t i = 0; i < row.results.size(); ++i) {
    if (context_.is_read[op_.results[i]->index])
      made.outputs.emplace_back(row.results[i].legacy_names[0], builder().define(op_.results[i]));
  }
  builder().add(std::move(made));
}

}  // namespace pirogue::legacy
