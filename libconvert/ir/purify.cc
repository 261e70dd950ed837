#include "libconvert/ir/purify.h"

#include <map>

#include "libconvert/schema/op_table.h"

namespace pirogue::ir {
namespace {

bool is_set(const Op& op, std::string_view flag) {
  const Attribute* value = find_named(op.attributes, flag);
  return value != nullptr && value->is<bool>() && value->flag();
}

bool is_quantization(const Op& op) {
  return op.name.ends_with("quantize_linear") || op.name.find("_abs_max") != std::string::npos;
}

// Statistics are written back unchanged in inference, and must stay constants there.
bool overwrites_anything(const Op& op, bool in_place) {
  if (op.name == "pd_op.batch_norm" || op.name == "pd_op.sync_batch_norm_")
    return !is_set(op, "use_global_stats") && (!is_set(op, "is_test") || is_set(op, "trainable_statistics"));
  if (is_quantization(op)) return in_place && !is_set(op, "is_test");
  if (op.name == "pd_op.rnn") return false;  // its dropout state is never touched
  return in_place || op.name == "pd_op.array_pop";
}

class Purifier {
 public:
  explicit Purifier(Program& program) : program_(program) {}

  void purify() {
    purify(program_.body, 0);
    for (const Op* op : program_.ops_named(kParameterOp)) {
      Value* const last = latest(op->results[0]);
      if (last != op->results[0] && op->attribute("persistable").flag())
        program_.append_update(op->attribute("parameter_name").text(), last);
    }
  }

 private:
  // Values that share their storage have one root: the first of them.
  struct State {
    Value* root = nullptr;
    Value* latest = nullptr;  // of a root
    int depth = 0;
  };

  State& state(const Value* value) {
    if (states_.size() <= value->index) states_.resize(program_.value_count());
    return states_[value->index];
  }
  Value* root(Value* value) { return state(value).root != nullptr ? state(value).root : value; }
  Value* latest(Value* value) { return state(root(value)).latest != nullptr ? state(root(value)).latest : root(value); }

  void overwrite(Value* target, Value* result) {
    Value* const first = state(result).root = root(target);
    log_.emplace_back(first, std::exchange(state(first).latest, result));
  }

  void purify(Block& block, int depth) {
    for (const Value* argument : block.arguments) state(argument).depth = depth;
    for (const auto& op : block.ops) {
      for (Value*& operand : op->operands) operand = operand != nullptr ? latest(operand) : nullptr;
      for (const Value* result : op->results) state(result).depth = depth;
      if (op->name == kIfOp || op->name == kWhileOp) {
        pass_through_regions(*op, depth);
      } else {
        note_overwrites(*op);
      }
    }
  }

  void note_overwrites(Op& op) {
    const bool in_place = op.name.ends_with('_');
    if (in_place && op.signature == nullptr) {
      op.signature = find_signature(op.name.substr(0, op.name.size() - 1));
      if (op.signature != nullptr) op.name = op.signature->name;
    }
    op.has_effects = op.results.empty() ? op.name != kYieldOp && op.name != "builtin.split"
                                        : op.signature == nullptr && (in_place || !op.regions.empty());
    if (op.signature == nullptr || op.operands.size() != op.signature->operands.size() ||
        op.results.size() != op.signature->results.size() || op.operands.empty()) {
      return;
    }
    const std::vector<Field>& results = op.signature->results;
    const std::vector<Field>& operands = op.signature->operands;
    const bool row_says = !std::ranges::all_of(results, [](const Field& field) { return field.overwrites.empty(); });
    for (size_t i = 0; i < results.size(); ++i) {
      const size_t place =
          !row_says && i == 0 ? 0 : std::ranges::find(operands, results[i].overwrites, &Field::name) - operands.begin();
      Value* const target = place < operands.size() ? op.operands[place] : nullptr;
      if (target == nullptr || target->type.kind == Type::Kind::kList) continue;
      if (overwrites_anything(op, in_place)) {
        overwrite(target, op.results[i]);
      } else if (in_place) {
        state(op.results[i]).root = root(target);
      }
    }
  }

  void pass_through_regions(Op& op, int depth) {
    struct Change {
      Value* root;
      std::array<Value*, 2> last;  // by region, if that one overwrites it
    };
    std::map<size_t, Change> changes;
    for (size_t region = 0; region < op.regions.size(); ++region) {
      const size_t mark = log_.size();
      purify(op.regions[region], depth + 1);
      for (; log_.size() > mark; log_.pop_back()) {
        const auto [first, earlier] = log_.back();
        Value* const last = std::exchange(state(first).latest, earlier);
        if (state(first).depth > depth) continue;
        Change& change = changes.try_emplace(first->index, Change{first, {}}).first->second;
        if (change.last[region] == nullptr) change.last[region] = last;
      }
    }
    for (const auto& [index, change] : changes) {
      Value* const before = latest(change.root);
      if (op.name == kWhileOp) carry(op, before);
      for (size_t region = 0; region < op.regions.size(); ++region)
        yielded(op.regions[region]).push_back(change.last[region] != nullptr ? change.last[region] : before);
      overwrite(change.root, op.results.emplace_back(program_.add_value(before->type)));
    }
  }

  void carry(Op& loop, Value* initial) {
    Block& body = loop.regions[0];
    Value* const argument = body.arguments.emplace_back(program_.add_value(initial->type));
    walk(body, [&](Op& op) { std::ranges::replace(op.operands, initial, argument); });
    loop.operands.push_back(initial);
  }

  Program& program_;
  std::deque<State> states_;                    // by value
  std::vector<std::pair<Value*, Value*>> log_;  // each root that was overwritten, with its latest value before that
};

}  // namespace

void purify(Program& program) { Purifier(program).purify(); }

}  // namespace pirogue::ir
