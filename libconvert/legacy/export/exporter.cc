#include "libconvert/legacy/export/exporter.h"

#include <map>
#include <set>

#include "libconvert/formats/dtype_codes.h"
#include "libconvert/ir/cut.h"
#include "libconvert/legacy/export/op_export.h"

namespace pirogue::legacy {
namespace {

class Exporter {
 public:
  Exporter(ir::Program& program, bool for_pirogue)
      : program_(program),
        for_pirogue_(for_pirogue),
        builder_(program),
        definitions_(program),
        is_read_(ir::values_read(program)) {}

  Program finish() {
    add_inputs();
    export_block(program_.body);
    add_outputs();
    return builder_.finish();
  }

 private:
  void add_inputs() {
    for (const ir::Op* op : program_.ops_named(ir::kParameterOp)) {
      builder_.declare({op->results[0]->name, op->results[0]->type, op->attribute("persistable").flag()});
      builder_.alias(op->results[0], {op->results[0]->name});
    }
    feed_ = builder_.scratch("feed", {}, VariableKind::kFeed);
    fetch_ = builder_.scratch("fetch", {}, VariableKind::kFetch);
    require(for_pirogue_ || (feed_ == "feed" && fetch_ == "fetch"),
            "Paddle 2.6 keeps the names 'feed' and 'fetch' for itself");
    // paddle.jit.load takes the last feed op for the first input.
    const std::vector<ir::Op*> inputs = program_.ops_named(ir::kInputOp);
    for (int64_t column = std::ssize(inputs); column-- > 0;) {
      const ir::Value* input = inputs[column]->results[0];
      builder_.declare({input->name, input->type});
      builder_.alias(input, {input->name});
      builder_.add({{"feed"}, {{"X", {feed_}}}, {{"Out", {input->name}}}, {{"col", column}}});
    }
  }

  // Copies all the values at once, as a variable may be the target of one and the source of another.
  void assign_together(const std::vector<std::pair<const ir::Value*, std::string>>& moves) {
    std::set<std::string_view> targets;
    for (const auto& [value, target] : moves) {
      if (builder_.name_of(value) != target) targets.insert(target);
    }
    Names sources;
    for (const auto& [value, target] : moves) {
      const std::string& source = builder_.name_of(value);
      sources.push_back(targets.contains(source) ? builder_.scratch(source, value->type) : source);
      builder_.assign(source, sources.back());
    }
    for (size_t i = 0; i < moves.size(); ++i) {
      if (!is_unset(moves[i].first)) builder_.assign(sources[i], moves[i].second);
    }
  }

  bool is_unset(const ir::Value* value) const { return definitions_.op_of(value, "legacy.unset") != nullptr; }

  // A fetch op gives its output the name of its variable.
  void add_outputs() {
    std::vector<std::pair<const ir::Value*, std::string>> moves;
    std::map<std::string, const ir::Value*> last_values;
    for (const ir::Op* op : program_.ops_named(ir::kParameterOp)) last_values[op->results[0]->name] = op->results[0];
    for (const ir::Op* op : program_.ops_named(ir::kUpdateOp)) {
      const std::string& name = op->attribute("parameter_name").text();
      builder_.declare({name, op->operands[0]->type, true});
      moves.emplace_back(last_values[name] = op->operands[0], name);
    }
    Names names;
    for (ir::Op* op : program_.ops_named(ir::kOutputOp)) {
      const std::string& name = names.emplace_back(op->attribute("name").text());
      const auto [last, is_new] = last_values.emplace(name, op->operands[0]);
      if (last->second != op->operands[0]) op->problem = {fmt::format("another value is named '{}' too", name)};
      builder_.declare({name, op->operands[0]->type});
      if (is_new) moves.emplace_back(op->operands[0], name);
    }
    assign_together(moves);
    for (int64_t column = 0; column < std::ssize(names); ++column) {
      Op fetch{{"fetch"}, {{"X", {names[column]}}}, {{"Out", {fetch_}}}, {{"col", column}}};
      if (for_pirogue_ && program_.semantics == ir::Semantics::kFrom31)
        fetch.attributes.emplace_back(kNewSemanticsAttribute, true);
      builder_.add(std::move(fetch));
    }
  }

  void export_block(const ir::Block& block) {
    for (const auto& op : block.ops) {
      if (op->name == ir::kIfOp) {
        export_if(*op);
      } else if (op->name == ir::kWhileOp) {
        export_while(*op);
      } else if (op->name != ir::kInputOp && op->name != ir::kParameterOp && op->name != ir::kOutputOp &&
                 op->name != ir::kYieldOp && (op->name != ir::kUpdateOp || &block != &program_.body)) {
        export_plain(*op);
      }
    }
  }

  void export_plain(ir::Op& op) {
    const OpExport::Context context{builder_, definitions_, is_read_};
    try {
      OpExport attempt(context, op);
      if (!op.problem) return export_op(attempt);
    } catch (const Error& error) {
      op.problem = {error.what()};
    }
    if (for_pirogue_) {
      op.problem.reset();
      return within(name_of(op.source), [&] { OpExport(context, op).verbatim(); });
    }
    // The rest is still tried, to find all the ops at fault.
    for (const ir::Value* result : op.results)
      builder_.alias(result, Names(std::max<size_t>(result->type.tensors.size(), 1), builder_.scratch("missing", {})));
  }

  void add_block_op(const std::string& type, const std::string& condition, int64_t block) {
    const bool is_loop = type == "while";
    builder_.add({{type},
                  {{is_loop ? "Condition" : "Cond", {condition}}},
                  {{is_loop ? "StepScopes" : "Scope", {builder_.scratch(type + ".scopes", {}, VariableKind::kScopes)}}},
                  {{is_loop ? "is_test" : "is_scalar_condition", true}},
                  {block}});
  }

  // A block for each side, and a select_input for each result. That cannot choose what was never written, so an array
  // or a value that one side lacks has one variable for both.
  void export_if(const ir::Op& op) {
    const std::string condition = builder_.name_of(op.operands[0]);
    const ir::Type& condition_type = op.operands[0]->type;
    std::array<Names, 2> sides;
    for (size_t i = 0; i < op.results.size(); ++i) {
      const std::string result = builder_.define(op.results[i]).at(0);
      const std::array choices{ir::yielded(op.regions[0])[i], ir::yielded(op.regions[1])[i]};
      const bool is_shared = op.results[i]->type.is_array() || is_unset(choices[0]) || is_unset(choices[1]);
      for (const size_t side : {0, 1})
        sides[side].push_back(is_shared ? result : builder_.scratch(result, choices[side]->type));
    }
    const std::string negation = builder_.scratch(condition + ".not", condition_type);
    for (const size_t side : {0, 1}) {
      if (side == 1) builder_.add({{"logical_not"}, {{"X", {condition}}}, {{"Out", {negation}}}});
      const int64_t block = builder_.open_block();
      export_block(op.regions[side]);
      std::vector<std::pair<const ir::Value*, std::string>> moves;
      for (const ir::Value* value : ir::yielded(op.regions[side])) moves.emplace_back(value, sides[side][moves.size()]);
      assign_together(moves);
      builder_.close_block();
      add_block_op("conditional_block", side == 0 ? condition : negation, block);
    }
    const std::string mask =
        builder_.scratch(condition + ".mask", ir::Type::of({DType::kInt32, condition_type.tensor().shape}));
    builder_.add({{"cast"},
                  {{"X", {condition}}},
                  {{"Out", {mask}}},
                  {{"in_dtype", codes_of(DType::kBool).legacy}, {"out_dtype", codes_of(DType::kInt32).legacy}}});
    for (size_t i = 0; i < op.results.size(); ++i) {
      if (sides[0][i] == sides[1][i]) continue;
      builder_.add({{"select_input"},
                    {{"X", {sides[1][i], sides[0][i]}}, {"Mask", {mask}}},
                    {{"Out", builder_.names_of(op.results[i])}}});
    }
  }

  // Each loop value has one variable, which the body reads and then writes.
  void export_while(const ir::Op& op) {
    const ir::Block& body = op.regions[0];
    Names variables{builder_.scratch("while.condition", op.operands[0]->type)};
    for (size_t i = 0; i < op.results.size(); ++i) {
      // Arrays are written in place, so nothing reads the old one.
      if (op.results[i]->type.is_array()) builder_.alias(op.results[i], builder_.names_of(op.operands[i + 1]));
      variables.push_back(op.results[i]->type.is_array() ? builder_.name_of(op.results[i])
                                                         : builder_.define(op.results[i]).at(0));
      builder_.alias(body.arguments[i], {variables.back()});
    }
    const auto set_variables = [&](const std::vector<ir::Value*>& values) {
      std::vector<std::pair<const ir::Value*, std::string>> moves;
      for (const ir::Value* value : values) moves.emplace_back(value, variables[moves.size()]);
      assign_together(moves);
    };
    set_variables(op.operands);
    const int64_t block = builder_.open_block();
    export_block(body);
    set_variables(ir::yielded(body));
    builder_.close_block();
    add_block_op("while", variables[0], block);
  }

  ir::Program& program_;
  bool for_pirogue_;
  Builder builder_;
  ir::Definitions definitions_;
  std::vector<bool> is_read_;
  std::string feed_;
  std::string fetch_;
};

}  // namespace

Program export_program(ir::Program& program, bool for_pirogue) { return Exporter(program, for_pirogue).finish(); }

}  // namespace pirogue::legacy
