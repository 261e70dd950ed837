#include "libconvert/formats/dtype_codes.h"
#include "libconvert/legacy/legacy_program.h"
#include "libconvert/schema/releases.h"
#include "program_desc.pb.h"

namespace pirogue::legacy {
namespace {

using Item = ir::Attribute;

void write_variable(const Variable& variable, proto::Variable& message) {
  const VariableKind kind = variable.type.is_array() ? VariableKind::kArray : variable.kind;
  message.set_name(variable.name);
  message.set_persistable(variable.is_parameter || kind == VariableKind::kFeed || kind == VariableKind::kFetch);
  if (variable.is_parameter) message.set_is_parameter(true);
  proto::Variable::Type& type = *message.mutable_type();
  type.set_kind(static_cast<int>(kind));
  if (variable.type.tensors.empty()) return;
  proto::Variable::Dense& dense = variable.type.is_array() ? *type.mutable_array() : *type.mutable_dense();
  dense.set_lod_level(static_cast<int>(variable.type.lod_levels));
  dense.mutable_tensor()->set_dtype(codes_of(variable.type.tensors[0].dtype).legacy);
  for (const Dim size : variable.type.tensors[0].shape) dense.mutable_tensor()->add_dims(size.value_or(-1));
}

// For an attribute that no release declares: one that loses nothing.
FieldType own_type(const Item& value) {
  if (!value.is<Item::List>()) return value.is<std::string>() ? FieldType::kStr : FieldType::kScalar;
  return std::ranges::any_of(value.list(), &Item::is<std::string>) ? FieldType::kStrs : FieldType::kScalars;
}

void write_scalar(const Item& value, proto::Scalar& message) {
  message.set_kind(value.is<bool>() ? 1 : value.is<int64_t>() ? 2 : 3);
  if (value.is<bool>()) return message.set_boolean(value.flag());
  if (value.is<int64_t>()) return message.set_integer(value.integer());
  message.set_real(value.real());
}

AttributeKind write_value(FieldType type, const Item& value, proto::Attribute& message) {
  using enum AttributeKind;
  const auto each = [&](AttributeKind kind, auto add) {
    for (const Item& item : value.is<Item::List>() ? std::span(value.list()) : std::span(&value, 1)) add(item);
    return kind;
  };
  switch (type) {
    case FieldType::kBool: return message.set_boolean(value.flag()), kBoolean;
    case FieldType::kI32: return message.set_i32(static_cast<int32_t>(value.integer())), kI32;
    case FieldType::kI64: return message.set_i64(value.integer()), kI64;
    case FieldType::kF32: return message.set_f32(static_cast<float>(value.real())), kF32;
    case FieldType::kF64: return message.set_f64(value.real()), kF64;
    case FieldType::kStr: return message.set_text(value.text()), kText;
    case FieldType::kScalar: return write_scalar(value, *message.mutable_scalar()), kScalar;
    case FieldType::kI32s:
      return each(kI32s, [&](const Item& item) { message.add_i32s(static_cast<int32_t>(item.integer())); });
    case FieldType::kI64s: return each(kI64s, [&](const Item& item) { message.add_i64s(item.integer()); });
    case FieldType::kF32s:
      return each(kF32s, [&](const Item& item) { message.add_f32s(static_cast<float>(item.real())); });
    case FieldType::kF64s: return each(kF64s, [&](const Item& item) { message.add_f64s(item.real()); });
    case FieldType::kStrs: return each(kTexts, [&](const Item& item) { message.add_texts(item.text()); });
    default: return each(kScalars, [&](const Item& item) { write_scalar(item, *message.add_scalars()); });
  }
}

void write_slot(const std::string& name, const std::vector<std::string>& variables, proto::Op::Slot& message) {
  message.set_name(name);
  for (const std::string& variable : variables) message.add_variables(variable);
}

void write_op(const Op& op, proto::Op& message) {
  const Signature* declared = find_declared_legacy_op(op.source.type);
  const auto declaration = [&](std::string_view name) -> const Field* {
    if (declared == nullptr) return nullptr;
    const auto found = std::ranges::find(declared->attributes, name, &Field::name);
    return found != declared->attributes.end() ? &*found : nullptr;
  };
  const auto add_attribute = [&](const std::string& name, auto write) {
    proto::Attribute& attribute = *message.add_attributes();
    attribute.set_name(name);
    attribute.set_kind(static_cast<int>(write(attribute)));
  };
  message.set_type(op.source.type);
  for (const auto& slot : op.inputs) {
    const Field* field = declaration(slot.first);
    if (field == nullptr) {
      write_slot(slot.first, slot.second, *message.add_inputs());
      continue;
    }
    add_attribute(slot.first, [&](proto::Attribute& attribute) {
      if (slot.second.size() == 1) return attribute.set_variable(slot.second[0]), AttributeKind::kVariable;
      for (const std::string& variable : slot.second) attribute.add_variables(variable);
      return AttributeKind::kVariables;
    });
  }
  for (const auto& [slot, variables] : op.outputs) write_slot(slot, variables, *message.add_outputs());
  for (const auto& entry : op.attributes) {
    const Field* field = declaration(entry.first);
    const FieldType type = field != nullptr          ? field->type
                           : entry.first == "col"    ? FieldType::kI32
                           : entry.second.is<bool>() ? FieldType::kBool
                                                     : own_type(entry.second);
    add_attribute(entry.first, [&](proto::Attribute& attribute) { return write_value(type, entry.second, attribute); });
  }
  for (const int64_t block : op.blocks) {
    add_attribute("sub_block", [&](proto::Attribute& attribute) {
      return attribute.set_block(static_cast<int>(block)), AttributeKind::kBlock;
    });
  }
}

}  // namespace

std::string serialize(const Program& program) {
  google::protobuf::Arena arena;
  auto& message = *google::protobuf::Arena::CreateMessage<proto::Program>(&arena);
  message.mutable_version()->set_number(program.version);
  for (const Block& block : program.blocks) {
    proto::Block& written = *message.add_blocks();
    written.set_index(message.blocks_size() - 1);
    written.set_parent(static_cast<int>(block.parent));
    for (const Variable& variable : block.variables) write_variable(variable, *written.add_variables());
    for (const Op& op : block.ops) write_op(op, *written.add_ops());
  }
  require(message.ByteSizeLong() <= INT32_MAX, "a .pdmodel cannot hold more than 2 GB");
  return message.SerializeAsString();
}

}  // namespace pirogue::legacy
