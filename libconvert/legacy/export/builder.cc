#include "libconvert/legacy/export/builder.h"

#include <set>

#include "libconvert/schema/releases.h"

namespace pirogue::legacy {
namespace {

void for_each_name(const Slots& slots, absl::FunctionRef<void(const std::string&)> visit) {
  for (const auto& [slot, names] : slots) std::ranges::for_each(names, visit);
}

}  // namespace

// An output's value is made under the output's name, and of the values that share a name the last keeps it.
Builder::Builder(const ir::Program& source)
    : program_{{{}}, 2006002}, names_(source.value_count()), claims_(source.value_count()) {
  const auto claim = [&](const ir::Value* value, const std::string& name) {
    if (!name.empty() && entries_.try_emplace(name).second && claims_[value->index].empty())
      claims_[value->index] = name;
  };
  for (const auto& op : source.body.ops) {
    if (op->name == ir::kInputOp || op->name == ir::kParameterOp) entries_[op->results[0]->name];
    if (op->name == ir::kUpdateOp) entries_[op->attribute("parameter_name").text()];
  }
  for (const ir::Op* op : source.ops_named(ir::kOutputOp)) claim(op->operands[0], op->attribute("name").text());
  for (size_t place = source.body.ops.size(); place-- > 0;) {
    for (const ir::Value* result : source.body.ops[place]->results) claim(result, result->name);
  }
}

void Builder::declare(const Variable& variable) {
  if (Entry& entry = entries_[variable.name]; entry.block < 0) entry = {variable, block_};
}

std::string Builder::scratch(const std::string& stem, const ir::Type& type, VariableKind kind) {
  std::string name = stem;
  while (entries_.contains(name)) name = fmt::format("{}_{}", stem, ++next_suffix_[stem]);
  declare({name, type, false, kind});
  return name;
}

const Names& Builder::define(const ir::Value* value) {
  Names& names = names_[value->index] = {};
  const std::string stem = value->name.empty() ? fmt::format("tmp_{}", std::abs(value->id)) : value->name;
  require(!value->type.tensors.empty() || value->type.kind == ir::Type::Kind::kList,
          "the type of its result cannot be worked out");
  if (value->type.kind == ir::Type::Kind::kList) {
    for (const TensorType& entry : value->type.tensors) names.push_back(scratch(stem, ir::Type::of(entry)));
  } else if (const std::string& claim = claims_[value->index]; !claim.empty()) {
    declare({names.emplace_back(claim), value->type});
  } else {
    names.push_back(scratch(stem, value->type));
  }
  return names;
}

void Builder::add(Op op) {
  if (const Signature* declared = find_declared_legacy_op(op.source.type)) {
    for (const Field& field : declared->attributes) {
      if (field.optional || find_named(op.attributes, field.name) != nullptr ||
          find_named(op.inputs, field.name) != nullptr)
        continue;
      if (!field.fallback) throw Unsupported("Paddle 2.6 needs a constant for '{}'", field.name);
      op.attributes.emplace_back(field.name, *field.fallback);
    }
  }
  program_.blocks[block_].ops.push_back(std::move(op));
}

void Builder::assign(const std::string& from, const std::string& to) {
  if (from != to) add({{"assign"}, {{"X", {from}}}, {{"Out", {to}}}});
}

int64_t Builder::open_block() {
  program_.blocks.push_back({.parent = block_});
  return block_ = std::ssize(program_.blocks) - 1;
}

// Inner blocks have the higher numbers, so going backwards meets readers first.
void Builder::drop_unread_ops() {
  for (const Block& block : program_.blocks) {
    for (const Op& op : block.ops) for_each_name(op.inputs, [&](const std::string& name) { ++entries_[name].readers; });
  }
  for (size_t index = program_.blocks.size(); index-- > 0;) {
    std::vector<Op>& ops = program_.blocks[index].ops;
    for (size_t place = ops.size(); place-- > 0;) {
      Op& op = ops[place];
      bool is_needed =
          op.outputs.empty() || !op.blocks.empty() || op.source.type == "feed" || op.source.type == "fetch";
      for_each_name(op.outputs, [&](const std::string& name) {
        is_needed |= entries_[name].readers > 0 || entries_[name].variable.is_parameter;
      });
      if (is_needed) continue;
      for_each_name(op.inputs, [&](const std::string& name) { --entries_[name].readers; });
      op.source.type.clear();
    }
    std::erase_if(ops, [](const Op& op) { return op.source.type.empty(); });
  }
}

void Builder::list_captures(Op& op) {
  const bool is_loop = op.source.type == "while";
  std::set<std::string> read;
  std::set<std::string> written;
  const auto collect = [&](const Slots& slots, std::set<std::string>& outer) {
    for_each_name(slots, [&](const std::string& name) {
      if (entries_[name].block != op.blocks[0]) outer.insert(name);
    });
  };
  for (const Op& inner : program_.blocks[op.blocks[0]].ops) {
    collect(inner.inputs, read);
    collect(inner.outputs, written);
  }
  op.inputs.emplace_back(is_loop ? "X" : "Input", Names(read.begin(), read.end()));
  op.outputs.emplace_back("Out", Names(written.begin(), written.end()));
}

Program Builder::finish() {
  drop_unread_ops();
  for (size_t index = program_.blocks.size(); index-- > 0;) {
    for (Op& op : program_.blocks[index].ops) {
      if (!op.blocks.empty()) list_captures(op);
      for (const Slots* slots : {&op.inputs, &op.outputs})
        for_each_name(*slots, [&](const std::string& name) { entries_[name].is_used = true; });
    }
  }
  for (auto& [name, entry] : entries_) {
    if (entry.is_used || entry.variable.is_parameter)
      program_.blocks.at(entry.block).variables.push_back(std::move(entry.variable));
  }
  for (Block& block : program_.blocks) std::ranges::sort(block.variables, {}, &Variable::name);
  return std::move(program_);
}

}  // namespace pirogue::legacy
