#include "libconvert/legacy/translator.h"

#include "libconvert/legacy/irregular/registry.h"
#include "libconvert/legacy/variables.h"
#include "libconvert/schema/op_table.h"

namespace pirogue::legacy {
namespace {

// The ops through which data comes in or goes out. A reader's outputs are fed like any other input.
bool is_edge(const Op& op) {
  const std::string& type = op.source.type;
  return type == "feed" || type == "fetch" || type == "fetch_v2" || type == "read" ||
         (type.starts_with("create_") && type.ends_with("_reader"));
}

// One that pirogue wrote under its own name, for want of a legacy form.
bool is_verbatim(const Op& op) { return op.source.type.starts_with("pd_op.") || op.source.type.starts_with("legacy."); }

const std::vector<std::string>& slot_of(const Slots& slots, std::string_view slot) {
  const std::vector<std::string>* names = find_named(slots, slot);
  require(names != nullptr, "the slot {} is empty", slot);
  return *names;
}

class Translator {
 public:
  Translator(Program& source, ir::Program& target)
      : source_(source),
        target_(target),
        inference_(target),
        variables_(source, target, inference_),
        entered_(source.blocks.size()) {}

  void translate() {
    ir::Block& body = target_.body;
    for (const Op& op : source_.blocks[0].ops) {
      if (op.source.type == "fetch" && find_named(op.attributes, kNewSemanticsAttribute) != nullptr)
        target_.semantics = ir::Semantics::kFrom31;
    }
    for (const std::string& name : by_column({"feed", "read"}, &Op::outputs)) variables_.read(name, body);
    lists_inputs_ = !target_.ops_named(ir::kInputOp).empty();
    translate_block(0, body, 0);
    variables_.append_updates();
    for (const std::string& name : by_column({"fetch", "fetch_v2"}, &Op::inputs))
      inference_.infer(target_.append_output(name, variables_.read(name, body)));
    // Inputs that were met on the way go first too.
    std::stable_partition(body.ops.begin(), body.ops.end(),
                          [](const auto& op) { return op->name == ir::kParameterOp || op->name == ir::kInputOp; });
  }

 private:
  // The variables that are fed, or fetched.
  std::vector<std::string> by_column(std::array<std::string_view, 2> types, Slots Op::* slots) const {
    std::multimap<int64_t, std::string> columns;
    for (const Op& op : source_.blocks[0].ops) {
      if (std::ranges::count(types, op.source.type) == 0) continue;
      require(!(op.*slots).empty(), "{}: it names no variable", op.source);
      const ir::Attribute* column = find_named(op.attributes, "col");
      for (const std::string& name : (op.*slots)[0].second)
        columns.emplace(column != nullptr ? column->integer() : 0, name);
    }
    std::vector<std::string> names;
    for (const auto& [column, name] : columns) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
  }

  void translate_block(int64_t index, ir::Block& block, int depth) {
    require(index >= 0 && index < std::ssize(source_.blocks), "there is no block {}", index);
    require(depth < ir::kMostNesting, "blocks are nested more than {} deep", ir::kMostNesting);
    if (entered_[index]) return;
    entered_[index] = true;
    for (Op& op : source_.blocks[index].ops) {
      if (is_edge(op)) continue;
      const Signature* row = is_verbatim(op) ? find_signature(op.source.type) : find_legacy_signature(op.source.type);
      try {
        if (row == nullptr) {
          keep_opaque(op, block, {}, depth);
        } else if (row->name == ir::kIfOp || row->name == ir::kWhileOp) {
          translate_region_op(op, row->name, block, depth);
        } else if (op.source.type == "select_input") {
          translate_select(op, block);
        } else {
          translate_op(op, block);
        }
      } catch (const Error& error) {
        if (row == nullptr) throw;
        keep_opaque(op, block, {error.what()}, depth);
      }
    }
  }

  std::vector<ir::Value*> read_all(const std::vector<std::string>& names, ir::Block& block) {
    std::vector<ir::Value*> values;
    for (const std::string& name : names) values.push_back(variables_.read(name, block));
    return values;
  }

  void translate_op(Op& op, ir::Block& block) {
    if (op.source.type == "assign" && slot_of(op.inputs, "X") == slot_of(op.outputs, "Out")) return;
    ValueSlots inputs;
    for (const auto& [slot, names] : op.inputs) inputs.emplace_back(slot, read_all(names, block));
    if (op.source.type == "write_to_array") inputs.emplace_back("Array", read_all(slot_of(op.outputs, "Out"), block));
    if (const auto* window = find_named(op.outputs, "OutScales");
        window != nullptr && variables_.find(window->front()) != nullptr)
      inputs.emplace_back("InScales", read_all(*window, block));
    const auto declared = [this](const std::string& name) { return variables_.declared_type(name); };
    const OpTranslation::Context context{target_, block, inference_, declared};
    OpTranslation translation(context, op, std::move(inputs));
    is_verbatim(op) ? translation.by_table(op.source.type) : translate_listed_op(translation, source_.version);
    for (const auto& [slot, values] : translation.outputs()) {
      const std::vector<std::string>& names = slot_of(op.outputs, slot);
      for (size_t i = 0; i < values.size(); ++i) {
        // A quantisation scale is saved with the weights, but is state only where training updates it. Otherwise an
        // op either works it out afresh from its one input, or leaves it alone and gives an empty one.
        const bool is_scale = slot == "OutScale";
        const bool is_left_alone = is_scale && element_count(values[i]->type.tensor().shape) == 0;
        if (!is_scale || (!is_left_alone && op.inputs.size() > 1)) {
          variables_.write(names[i], values[i]);
        } else if (!is_left_alone || variables_.find(names[i]) == nullptr) {
          variables_.bind(names[i], values[i]);
        }
      }
    }
  }

  void translate_select(const Op& op, ir::Block& block) {
    std::vector<ir::Value*> operands = read_all(slot_of(op.inputs, "X"), block);
    operands.insert(operands.begin(), variables_.read(slot_of(op.inputs, "Mask")[0], block));
    const std::string& name = slot_of(op.outputs, "Out")[0];
    ir::Op& select = target_.append(block, "select_input", std::move(operands));
    select.source = op.source;
    select.results[0]->type = variables_.declared_type(name);
    inference_.infer(select);
    variables_.write(name, select.results[0]);
  }

  // Each outer variable that the block writes becomes a result; in a loop, an argument too.
  void translate_region_op(const Op& op, std::string_view kind, ir::Block& block, int depth) {
    const bool is_loop = kind == ir::kWhileOp;
    const ir::Attribute* is_scalar = find_named(op.attributes, "is_scalar_condition");
    if (!is_loop && (is_scalar == nullptr || !is_scalar->flag()))
      throw Unsupported("a condition on whether its inputs are empty is not supported");
    require(op.blocks.size() == 1, "it names {} blocks in place of 1", op.blocks.size());
    const Variables::Names outer = variables_.written_through(op);
    require(!entered_[op.blocks[0]], "its block {} belongs to another op", op.blocks[0]);
    const std::string& condition = slot_of(op.inputs, is_loop ? "Condition" : "Cond")[0];

    std::vector<ir::Value*> operands{variables_.read(condition, block)};
    std::vector<std::pair<std::string, ir::Value*>> before;
    ir::Block region;
    for (const std::string& name : is_loop ? outer : Variables::Names()) {
      const bool is_read = !lists_inputs_ && variables_.reads_first(op.blocks[0], name);
      const ir::Type declared = variables_.declared_type(name);
      operands.push_back(is_read ? variables_.read(name, block) : variables_.pass(name, declared, block));
      inference_.admit(*region.arguments.emplace_back(target_.add_value(declared)), *operands.back());
      variables_.bind(name, region.arguments.back());
    }
    for (const std::string& name : variables_.written_in(op.blocks[0]))
      before.emplace_back(name, variables_.find(name));
    translate_block(op.blocks[0], region, depth + 1);

    std::vector<ir::Value*> last;
    if (is_loop) last.push_back(variables_.read(condition, region));
    for (const std::string& name : outer) last.push_back(variables_.pass(name, variables_.declared_type(name), region));
    target_.append(region, ir::kYieldOp, last).source = op.source;
    for (const auto& [name, value] : before) variables_.bind(name, value);

    ir::Op& made = target_.append(block, kind, std::move(operands));
    made.source = op.source;
    made.regions.push_back(std::move(region));
    if (!is_loop) {
      ir::Block& otherwise = made.regions.emplace_back();
      std::vector<ir::Value*> kept;
      for (const std::string& name : outer) kept.push_back(variables_.pass(name, last[kept.size()]->type, otherwise));
      target_.append(otherwise, ir::kYieldOp, kept).source = op.source;
    }
    for (const std::string& name : outer)
      variables_.bind(name, made.results.emplace_back(target_.add_value(variables_.declared_type(name))));
    inference_.infer(made);
  }

  void keep_opaque(const Op& op, ir::Block& block, ir::Problem problem, int depth) {
    auto kept = std::make_unique<ir::Op>(ir::Op{.name = "legacy." + op.source.type,
                                                .attributes = op.attributes,
                                                .source = op.source,
                                                .problem = std::move(problem),
                                                .has_effects = op.outputs.empty() || !op.blocks.empty()});
    for (const auto& [slot, names] : op.inputs) {
      for (const std::string& name : names) {
        if (variables_.find(name) != nullptr || variables_.declared_type(name).is_tensor())
          kept->operands.push_back(variables_.read(name, block));
      }
    }
    for (const int64_t inner : op.blocks) translate_block(inner, kept->regions.emplace_back(), depth + 1);
    for (const auto& [slot, names] : op.outputs) {
      for (const std::string& name : names)
        variables_.write(name, kept->results.emplace_back(target_.add_value(variables_.declared_type(name))));
    }
    inference_.infer(*block.ops.emplace_back(std::move(kept)));
  }

  Program& source_;
  ir::Program& target_;
  TypeInference inference_;
  Variables variables_;
  std::vector<bool> entered_;  // by block
  bool lists_inputs_ = false;
};

}  // namespace

void translate(Program source, ir::Program& target) { Translator(source, target).translate(); }

}  // namespace pirogue::legacy
