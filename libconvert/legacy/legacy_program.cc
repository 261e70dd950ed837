#include "libconvert/legacy/legacy_program.h"

#include "libconvert/formats/dtype_codes.h"
#include "program_desc.pb.h"

namespace pirogue::legacy {
namespace {

using enum VariableKind;
using enum AttributeKind;

Variable read_variable(const proto::Variable& variable) {
  const auto kind = static_cast<VariableKind>(variable.type().kind());
  Variable result{variable.name(),
                  {ir::Type::Kind::kOther, {}},
                  variable.persistable() && kind != kFeed && kind != kFetch && kind != kReader && kind != kRaw,
                  kind};
  const proto::Variable::Dense& dense = kind == kArray ? variable.type().array() : variable.type().dense();
  const proto::TensorDesc& desc = dense.tensor();
  const DTypeCodes* codes = find_codes(&DTypeCodes::legacy, desc.dtype());
  if ((kind == kDense || kind == kArray) && codes != nullptr) {
    result.type = {
        kind == kArray ? ir::Type::Kind::kArray : ir::Type::Kind::kTensor, {{codes->dtype, {}}}, dense.lod_level()};
    for (const int64_t size : desc.dims()) result.type.tensors[0].shape.push_back(Dim::from_file(size));
  }
  return result;
}

ir::Attribute read_scalar(const proto::Scalar& scalar) {
  switch (scalar.kind()) {
    case 1: return scalar.boolean();
    case 2: return scalar.integer();
    case 3: return scalar.real();
    default: return {};
  }
}

template <typename Items>
ir::Attribute list_of(const Items& items) {
  return ir::Attribute::List(items.begin(), items.end());
}

ir::Attribute read_value(const proto::Attribute& attribute) {
  switch (static_cast<AttributeKind>(attribute.kind())) {
    case kI32: return attribute.i32();
    case kF32: return attribute.f32();
    case kText: return attribute.text();
    case kI32s: return list_of(attribute.i32s());
    case kF32s: return list_of(attribute.f32s());
    case kTexts: return list_of(attribute.texts());
    case kBoolean: return attribute.boolean();
    case kBooleans: return list_of(attribute.booleans());
    case kI64: return attribute.i64();
    case kI64s: return list_of(attribute.i64s());
    case kF64s: return list_of(attribute.f64s());
    case kF64: return attribute.f64();
    case kScalar: return read_scalar(attribute.scalar());
    case kScalars: {
      ir::Attribute::List items;
      for (const proto::Scalar& scalar : attribute.scalars()) items.push_back(read_scalar(scalar));
      return items;
    }
    default: throw Error("the attribute '{}' has the unknown type code {}", attribute.name(), attribute.kind());
  }
}

Slots read_slots(const google::protobuf::RepeatedPtrField<proto::Op::Slot>& slots) {
  Slots result;
  for (const proto::Op::Slot& slot : slots) {
    if (!slot.variables().empty()) result.push_back({slot.name(), {slot.variables().begin(), slot.variables().end()}});
  }
  return result;
}

void read_attribute(const proto::Attribute& attribute, Op& op) {
  const std::string& name = attribute.name();
  switch (static_cast<AttributeKind>(attribute.kind())) {
    case kBlock: return op.blocks.push_back(attribute.block());
    case kBlocks: return op.blocks.assign(attribute.blocks().begin(), attribute.blocks().end());
    case kVariable: return op.inputs.push_back({name, {attribute.variable()}});
    case kVariables: return op.inputs.push_back({name, {attribute.variables().begin(), attribute.variables().end()}});
    default:
      // Python tracebacks and the like, which are most of a typical file.
      if (name != "op_callstack" && name != "op_namescope" && name != "op_role_var" && name != "op_device")
        op.attributes.emplace_back(name, read_value(attribute));
  }
}

}  // namespace

Program parse(std::string_view bytes) {
  const auto parse_into = [](auto& message, std::string_view part) {
    require(part.size() <= INT32_MAX && message.ParsePartialFromArray(part.data(), static_cast<int>(part.size())) &&
                message.IsInitialized(),
            "the program is damaged or cut short");
  };
  proto::Program message;
  parse_into(message, bytes);
  require(!message.blocks().empty(), "the program is damaged or cut short");
  Program program{{}, message.version().number()};
  proto::Variable variable_message;
  proto::Op op_message;
  for (const proto::Block& block_message : message.blocks()) {
    Block& block = program.blocks.emplace_back();
    block.variables.reserve(block_message.variables().size());
    block.ops.reserve(block_message.ops().size());
    for (const std::string& part : block_message.variables()) {
      parse_into(variable_message, part);
      block.variables.push_back(read_variable(variable_message));
    }
    for (const std::string& part : block_message.ops()) {
      parse_into(op_message, part);
      Op op{{op_message.type(), std::ssize(program.blocks) - 1, std::ssize(block.ops)},
            read_slots(op_message.inputs()),
            read_slots(op_message.outputs())};
      op.attributes.reserve(op_message.attributes().size());
      try {
        for (const proto::Attribute& attribute : op_message.attributes()) read_attribute(attribute, op);
      } catch (Error& error) {
        error.locate(name_of(op.source));
        throw;
      }
      block.ops.push_back(std::move(op));
    }
  }
  return program;
}

}  // namespace pirogue::legacy
