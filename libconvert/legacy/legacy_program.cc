#include "libconvert/legacy/legacy_program.h"

#include <google/protobuf/wire_format_lite.h>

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

Op read_op(const proto::Op& message, int64_t block, int64_t position) {
  Op op{{message.type(), block, position}, read_slots(message.inputs()), read_slots(message.outputs())};
  op.attributes.reserve(message.attributes().size());
  try {
    for (const proto::Attribute& attribute : message.attributes()) read_attribute(attribute, op);
  } catch (Error& error) {
    error.locate(name_of(op.source));
    throw;
  }
  return op;
}

void require_whole(bool holds) { require(holds, "the program is damaged or cut short"); }

template <typename Message>
const Message& parsed(std::string_view bytes, Message& message) {
  require_whole(message.ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size())) && message.IsInitialized());
  return message;
}

// Visits the fields of a message that are messages themselves, where they lie.
void for_each_part(std::string_view bytes, absl::FunctionRef<void(int, std::string_view)> visit) {
  using Wire = google::protobuf::internal::WireFormatLite;
  require_whole(bytes.size() <= INT32_MAX);
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  while (input.CurrentPosition() < std::ssize(bytes)) {
    const uint32_t tag = input.ReadTag();
    if (Wire::GetTagWireType(tag) != Wire::WIRETYPE_LENGTH_DELIMITED) {
      require_whole(Wire::SkipField(&input, tag));
      continue;
    }
    int size = 0;
    require_whole(input.ReadVarintSizeAsInt(&size) && input.Skip(size));
    visit(Wire::GetTagFieldNumber(tag), bytes.substr(input.CurrentPosition() - size, size));
  }
}

}  // namespace

// Variables and ops are parsed one at a time into the same two messages, which saves most of the time and memory.
Program parse(std::string_view bytes) {
  Program program;
  proto::Variable variable;
  proto::Op op;
  for_each_part(bytes, [&](int field, std::string_view part) {
    if (field == proto::Program::kVersionFieldNumber) {
      proto::Program::Version version;
      program.version = parsed(part, version).number();
    }
    if (field != proto::Program::kBlocksFieldNumber) return;
    Block& block = program.blocks.emplace_back();
    for_each_part(part, [&](int inner_field, std::string_view inner) {
      if (inner_field == proto::Block::kVariablesFieldNumber)
        block.variables.push_back(read_variable(parsed(inner, variable)));
      if (inner_field == proto::Block::kOpsFieldNumber)
        block.ops.push_back(read_op(parsed(inner, op), std::ssize(program.blocks) - 1, std::ssize(block.ops)));
    });
  });
  require_whole(!program.blocks.empty());
  return program;
}

}  // namespace pirogue::legacy
