#include "libconvert/ir/program.h"

namespace pirogue::ir {

const TensorType& Type::tensor() const {
  require(is_tensor(), "a tensor is needed, not {}", *this);
  return tensors[0];
}

std::string name_of(const Type& type) {
  switch (type.kind) {
    case Type::Kind::kNone: return "none";
    case Type::Kind::kTensor:
      return name_of(type.tensors[0]) + (type.lod_levels > 0 ? fmt::format(" lod {}", type.lod_levels) : "");
    case Type::Kind::kList: return fmt::format("list<{}>", fmt::join(type.tensors, ", "));
    case Type::Kind::kArray: return fmt::format("array<{}>", fmt::join(type.tensors, ", "));
    default: return "opaque";
  }
}

// An op of the text form has no block, and its line as its position.
std::string name_of(const Source& source) {
  if (source.block < 0) return fmt::format("{} (line {})", source.type, source.position);
  return source.position < 0 ? source.type
                             : fmt::format("{} (block {}, op {})", source.type, source.block, source.position);
}

const Attribute& Op::attribute(std::string_view key) const {
  if (const Attribute* own = find_named(attributes, key)) return *own;
  if (signature != nullptr) {
    const auto field = std::ranges::find(signature->attributes, key, &Field::name);
    if (field != signature->attributes.end() && field->fallback) return *field->fallback;
  }
  throw Error("the attribute '{}' is missing", key);
}

Value* Program::add_value(Type type, std::optional<int64_t> id) {
  values_.push_back({values_.size(), id.value_or(last_id_ + 1), std::move(type), {}});
  last_id_ = std::max(last_id_, values_.back().id);
  return &values_.back();
}

Op& Program::append(Block& block, std::string_view name, std::vector<Value*> operands, Attributes attributes) {
  Op& op = *block.ops.emplace_back(std::make_unique<Op>());
  op.signature = find_signature(name);
  if (op.signature == nullptr) throw std::logic_error(fmt::format("the op table has no row for {}", name));
  op.name = op.signature->name;
  op.source.type = op.name;
  op.has_effects = op.name == "pd_op.assert";
  op.operands = std::move(operands);
  op.attributes = std::move(attributes);
  for (size_t i = 0; i < op.signature->results.size(); ++i) op.results.push_back(add_value());
  return op;
}

Op& Program::append_input(const std::string& name, Type type) {
  Op& op = append(body, kInputOp, {}, {{"name", name}});
  op.results[0]->name = name;
  op.results[0]->type = std::move(type);
  return op;
}

Op& Program::append_output(const std::string& name, Value* value) {
  Op& op = append(body, kOutputOp, {value}, {{"name", name}});
  op.results[0]->type = value->type;
  return op;
}

Op& Program::append_update(const std::string& parameter, Value* value) {
  Op& op = append(body, kUpdateOp, {value}, {{"parameter_name", parameter}});
  op.has_effects = true;
  return op;
}

std::vector<Op*> Program::ops_named(std::string_view name) const {
  std::vector<Op*> found;
  for (const auto& op : body.ops) {
    if (op->name == name) found.push_back(op.get());
  }
  return found;
}

void walk(const Block& block, absl::FunctionRef<void(Op&)> visit) {
  for (const auto& op : block.ops) {
    visit(*op);
    for (const Block& region : op->regions) walk(region, visit);
  }
}

}  // namespace pirogue::ir
