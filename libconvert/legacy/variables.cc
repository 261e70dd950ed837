#include "libconvert/legacy/variables.h"

namespace pirogue::legacy {
namespace {

bool names(const Slots& slots, const std::string& name) {
  return std::ranges::any_of(slots, [&](const auto& slot) { return std::ranges::count(slot.second, name) > 0; });
}

}  // namespace

Variables::Variables(const Program& source, ir::Program& target, TypeInference& inference)
    : source_(source), target_(target), inference_(inference) {
  std::map<std::string_view, const Variable*> parameters;
  for (const Block& block : source.blocks) {
    for (const Variable& variable : block.variables) {
      declared_.emplace(variable.name, &variable);
      if (variable.is_parameter) parameters.emplace(variable.name, &variable);
    }
  }
  for (const auto& [name, variable] : parameters) {
    ir::Op& op = target.append(target.body, ir::kParameterOp, {}, {{"parameter_name", variable->name}});
    op.results[0]->type = variable->type;
    define(variable->name, op);
  }
}

ir::Value* Variables::define(const std::string& name, ir::Op& op) {
  if (!op.results[0]->type.is_tensor())
    op.problem = {fmt::format("'{}' is not a dense tensor, which is not supported", name)};
  op.results[0]->name = name;
  inference_.infer(op);
  return initial_[name] = op.results[0];
}

ir::Type Variables::declared_type(const std::string& name) const {
  const auto found = declared_.find(name);
  return found != declared_.end() ? found->second->type : ir::Type{ir::Type::Kind::kOther, {}};
}

ir::Value* Variables::find(const std::string& name) const {
  for (const auto* values : {&current_, &initial_}) {
    if (const auto found = values->find(name); found != values->end() && found->second != nullptr) return found->second;
  }
  return nullptr;
}

ir::Value* Variables::read(const std::string& name, ir::Block& block) {
  if (ir::Value* value = find(name)) return value;
  const ir::Type type = declared_type(name);
  return type.is_array() ? current_[name] = pass(name, type, block) : define(name, target_.append_input(name, type));
}

ir::Value* Variables::pass(const std::string& name, const ir::Type& type, ir::Block& block) {
  if (ir::Value* value = find(name)) return value;
  ir::Op& op = type.is_array() ? target_.append(block, "create_array", {}, {{"dtype", type.tensors[0].dtype}})
                               : target_.append(block, "legacy.unset", {}, {{"variable", name}});
  op.results[0]->type = type;
  inference_.infer(op);
  return op.results[0];
}

void Variables::bind(const std::string& name, ir::Value* value) {
  if (value != nullptr && value->name.empty()) value->name = name;
  current_[name] = value;
}

void Variables::write(const std::string& name, ir::Value* value) {
  if (const auto found = declared_.find(name); found != declared_.end() && found->second->is_parameter)
    updated_.insert(name);
  bind(name, value);
}

void Variables::append_updates() {
  for (const std::string& name : updated_) target_.append_update(name, find(name));
}

const Variables::Names& Variables::written_in(int64_t block, int depth) {
  require(block >= 0 && block < std::ssize(source_.blocks), "there is no block {}", block);
  require(depth < ir::kMostNesting, "blocks are nested more than {} deep", ir::kMostNesting);
  const auto [entry, is_new] = written_.try_emplace(block);
  Names& written = entry->second;
  if (!is_new) return written;
  for (const Op& op : source_.blocks[block].ops) {
    for (const auto& [slot, variables] : op.outputs) written.insert(variables.begin(), variables.end());
    for (const int64_t inner : op.blocks) written.merge(Names(written_in(inner, depth + 1)));
  }
  return written;
}

// An op's own list of outputs leaves out what a block deeper down writes to an outer variable.
Variables::Names Variables::written_through(const Op& op) {
  Names outer = written_in(op.blocks[0]);
  std::vector<int64_t> blocks{op.blocks[0]};
  for (size_t next = 0; next < blocks.size() && next < source_.blocks.size(); ++next) {
    const Block& block = source_.blocks[blocks[next]];
    for (const Op& inner : block.ops) blocks.insert(blocks.end(), inner.blocks.begin(), inner.blocks.end());
    for (const Variable& variable : block.variables) {
      if (!variable.is_parameter && !names(op.outputs, variable.name)) outer.erase(variable.name);
    }
  }
  std::erase_if(outer, [&](const std::string& name) { return declared_type(name).tensors.empty(); });
  return outer;
}

bool Variables::reads_first(int64_t block, const std::string& name) const {
  for (const Op& op : source_.blocks[block].ops) {
    if (op.blocks.empty() && names(op.inputs, name)) return true;
    if (names(op.outputs, name)) return false;
  }
  return false;
}

}  // namespace pirogue::legacy
