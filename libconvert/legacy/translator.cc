#include "libconvert/legacy/translator.h"

#include <map>
#include <unordered_map>

#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

class Translator {
 public:
  Translator(Program& source, ir::Program& target)
      : source_(source), target_(target), inference_(target), entered_(source.blocks.size()) {}

  void translate() {
    std::map<std::string_view, const Variable*> parameters;
    for (const Block& block : source_.blocks) {
      for (const Variable& variable : block.variables) {
        variables_.emplace(variable.name, &variable);
        if (variable.is_parameter) parameters.emplace(variable.name, &variable);
      }
    }
    for (const auto& [name, variable] : parameters) {
      ir::Op& op = target_.append(target_.body, ir::kParameterOp, {}, {{"parameter_name", variable->name}});
      op.results[0]->type = variable->type;
      define(variable->name, op);
    }
    for (const std::string& name : by_column("feed", &Op::outputs)) read(name);
    translate_block(0, target_.body, 0);
    for (const std::string& name : by_column("fetch", &Op::inputs))
      inference_.infer(target_.append_output(name, read(name)));
    // Inputs that were met on the way go first too.
    std::stable_partition(target_.body.ops.begin(), target_.body.ops.end(),
                          [](const auto& op) { return op->name == ir::kParameterOp || op->name == ir::kInputOp; });
  }

 private:
  static bool is_edge(const Op& op, std::string_view kind) {
    return op.source.type == kind || (kind == "fetch" && op.source.type == "fetch_v2");
  }

  // The variables that are fed, or fetched.
  std::vector<std::string> by_column(std::string_view kind, Slots Op::*slots) const {
    std::multimap<int64_t, std::string> columns;
    for (const Op& op : source_.blocks[0].ops) {
      if (!is_edge(op, kind)) continue;
      require(!(op.*slots).empty(), "{}: it names no variable", op.source);
      const ir::Attribute* column = find_named(op.attributes, "col");
      columns.emplace(column != nullptr ? column->integer() : 0, (op.*slots)[0].second[0]);
    }
    std::vector<std::string> names;
    for (const auto& [column, name] : columns) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
  }

  ir::Type declared_type(const std::string& name) const {
    const auto found = variables_.find(name);
    return found != variables_.end() ? found->second->type : ir::Type{ir::Type::Kind::kOther, {}};
  }

  void define(const std::string& name, ir::Op& op) {
    if (!op.results[0]->type.is_tensor())
      op.problem = {fmt::format("'{}' is not a dense tensor, which is not supported", name)};
    op.results[0]->name = name;
    inference_.infer(op);
    current_[name] = op.results[0];
  }

  // A variable that is read before any write is an input.
  ir::Value* read(const std::string& name) {
    if (!current_.contains(name)) define(name, target_.append_input(name, declared_type(name)));
    return current_[name];
  }

  void bind(const std::string& name, ir::Value* value) {
    value->name = name;
    current_[name] = value;
  }

  void write(const std::string& name, ir::Value* value, ir::Op& writer) {
    if (const auto found = variables_.find(name); found != variables_.end() && found->second->is_parameter) {
      writer.has_effects = true;
      if (!writer.problem) writer.problem = {fmt::format("updating the parameter '{}' is not supported", name)};
    }
    bind(name, value);
  }

  // A quantisation scale is saved with the weights, but is no state in inference: an op either works it out afresh, or
  // leaves it alone and gives an empty one.
  void write_scale(const std::string& name, ir::Value* value) {
    if (element_count(value->type.tensor().shape) != 0 || !current_.contains(name)) bind(name, value);
  }

  void translate_block(int64_t index, ir::Block& block, int depth) {
    require(index >= 0 && index < std::ssize(source_.blocks), "there is no block {}", index);
    require(depth < ir::kMostNesting, "blocks are nested more than {} deep", ir::kMostNesting);
    if (entered_[index]) return;
    entered_[index] = true;
    for (Op& op : source_.blocks[index].ops) {
      if (is_edge(op, "feed") || is_edge(op, "fetch")) continue;
      if (find_legacy_signature(op.source.type) == nullptr) {
        keep_opaque(op, block, {}, depth);
        continue;
      }
      try {
        translate_op(op, block);
      } catch (const Error& error) {
        keep_opaque(op, block, {error.what()}, depth);
      }
    }
  }

  void translate_op(Op& op, ir::Block& block) {
    ValueSlots inputs;
    for (const auto& [slot, names] : op.inputs) {
      std::vector<ir::Value*>& values = inputs.emplace_back(slot, names.size()).second;
      std::ranges::transform(names, values.begin(), [&](const std::string& name) { return read(name); });
    }
    const auto declared = [this](const std::string& name) { return declared_type(name); };
    const OpTranslation::Context context{target_, block, inference_, declared};
    OpTranslation translation(context, op, std::move(inputs));
    translate_listed_op(translation, source_.version);
    for (const auto& [slot, values] : translation.outputs()) {
      const std::vector<std::string>& names = *find_named(op.outputs, slot);
      for (size_t i = 0; i < values.size(); ++i) {
        if (slot == "OutScale") {
          write_scale(names[i], values[i]);
        } else {
          write(names[i], values[i], *block.ops.back());
        }
      }
    }
  }

  void keep_opaque(const Op& op, ir::Block& block, ir::Problem problem, int depth) {
    auto kept = std::make_unique<ir::Op>(ir::Op{.name = "legacy." + op.source.type,
                                                .attributes = op.attributes,
                                                .source = op.source,
                                                .problem = std::move(problem),
                                                .has_effects = op.outputs.empty() || !op.blocks.empty()});
    for (const auto& [slot, names] : op.inputs) {
      for (const std::string& name : names) {
        if (current_.contains(name) || declared_type(name).is_tensor()) kept->operands.push_back(read(name));
      }
    }
    for (const int64_t inner : op.blocks) translate_block(inner, kept->regions.emplace_back(), depth + 1);
    for (const auto& [slot, names] : op.outputs) {
      for (const std::string& name : names)
        write(name, kept->results.emplace_back(target_.add_value(declared_type(name))), *kept);
    }
    inference_.infer(*block.ops.emplace_back(std::move(kept)));
  }

  Program& source_;
  ir::Program& target_;
  TypeInference inference_;
  std::vector<bool> entered_;  // by block
  std::unordered_map<std::string_view, const Variable*> variables_;
  std::unordered_map<std::string, ir::Value*> current_;  // each variable's latest value
};

}  // namespace

void translate(Program source, ir::Program& target) { Translator(source, target).translate(); }

}  // namespace pirogue::legacy
