#include "libexec/runtime/routine.h"

#include "libconvert/ops/random_ops.h"

namespace pirogue {
namespace {

using Ops = std::vector<const ir::Op*>;

Step::Kind kind_of(const ir::Op& op) {
  using Kind = Step::Kind;
  if (core::find_composite(*op.signature) != nullptr) return Kind::kCompiled;
  constexpr std::array<std::pair<std::string_view, Kind>, 8> kKinds{{{ir::kIfOp, Kind::kIf},
                                                                     {ir::kWhileOp, Kind::kWhile},
                                                                     {ir::kYieldOp, Kind::kYield},
                                                                     {"pd_op.select_input", Kind::kSelect},
                                                                     {"pd_op.assert", Kind::kAssert},
                                                                     {"legacy.unset", Kind::kUnset},
                                                                     {ir::kUpdateOp, Kind::kUpdate},
                                                                     {ir::kOutputOp, Kind::kFetch}}};
  const Kind* kind = find_named(kKinds, op.name);
  return kind != nullptr ? *kind : Kind::kArray;
}

Ops ops_of(const ir::Block& block) {
  Ops ops;
  for (const auto& op : block.ops) {
    if (op->name != ir::kInputOp && op->name != ir::kParameterOp) ops.push_back(op.get());
  }
  return ops;
}

// Goes backwards, so that the first use that it meets of a value is the last.
class Planner {
 public:
  explicit Planner(std::vector<bool> lasting) : live_(std::move(lasting)), varies_in_(live_.size()) {}

  Routine plan(const Ops& ops) {
    Routine routine(ops.size());
    for (size_t place = ops.size(); place-- > 0;) {
      const ir::Op& op = *ops[place];
      Step& step = routine[place] = {&op, kind_of(op)};
      for (const ir::Value* result : op.results) {
        if (!live_[result->index]) step.dying.push_back(result);
      }
      if (step.kind == Step::Kind::kIf) plan_branches(step);
      if (step.kind == Step::Kind::kWhile) plan_loop(step);
      if (step.kind != Step::Kind::kCompiled) step.consumes.resize(op.operands.size());
      for (size_t i = op.operands.size(); i-- > 0;) {
        if (use(op.operands[i], step) && !step.consumes.empty()) step.consumes[i] = true;
      }
    }
    return routine;
  }

 private:
  // True for the last use.
  bool use(const ir::Value* value, Step& step) {
    if (value == nullptr || live_[value->index]) return false;
    live_[value->index] = true;
    made_live_.push_back(value);
    step.dying.push_back(value);
    return true;
  }

  // A value may die inside one branch. If the other runs, it dies with the `if`.
  void plan_branches(Step& step) {
    std::vector<const ir::Value*> used;
    for (const ir::Block& branch : step.op->regions) {
      const size_t mark = made_live_.size();
      step.regions.push_back(plan(ops_of(branch)));
      for (; made_live_.size() > mark; made_live_.pop_back()) {
        live_[made_live_.back()->index] = false;
        used.push_back(made_live_.back());
      }
    }
    for (const ir::Value* value : used) use(value, step);
  }

  void plan_loop(Step& step) {
    const ir::Block& body = step.op->regions[0];
    const auto varies = [&](const ir::Value* value) { return value != nullptr && varies_in_[value->index] == &body; };
    const auto mark_varying = [&](const std::vector<ir::Value*>& values) {
      for (const ir::Value* value : values) varies_in_[value->index] = &body;
    };
    const auto mark_made_by = [&](const ir::Op& op) {
      mark_varying(op.results);
      for (const ir::Block& region : op.regions) mark_varying(region.arguments);
    };
    mark_varying(body.arguments);
    Ops once;
    Ops each_time;
    for (const auto& op : body.ops) {
      const bool is_invariant = kind_of(*op) == Step::Kind::kCompiled && !core::draws_random_numbers(*op) &&
                                std::ranges::none_of(op->operands, varies);
      (is_invariant ? once : each_time).push_back(op.get());
      if (!is_invariant) mark_made_by(*op);
      for (const ir::Block& region : op->regions) ir::walk(region, mark_made_by);
    }
    // What comes from outside must last for all the rounds.
    const auto keep_operands = [&](const ir::Op& op) {
      for (const ir::Value* operand : op.operands) {
        if (!varies(operand)) use(operand, step);
      }
    };
    for (const ir::Op* op : each_time) {
      keep_operands(*op);
      for (const ir::Block& region : op->regions) ir::walk(region, keep_operands);
    }
    Routine rest = plan(each_time);
    const size_t mark = made_live_.size();
    step.regions.push_back(plan(once));
    step.regions.push_back(std::move(rest));
    step.dying.insert(step.dying.end(), made_live_.begin() + static_cast<int64_t>(mark), made_live_.end());
  }

  std::vector<bool> live_;                   // by value
  std::vector<const ir::Block*> varies_in_;  // by value: the body of the loop last planned, if it changes there
  std::vector<const ir::Value*> made_live_;
};

}  // namespace

Routine plan_routine(const ir::Program& program, std::vector<bool> lasting) {
  return Planner(std::move(lasting)).plan(ops_of(program.body));
}

}  // namespace pirogue
