#include "libconvert/ir/prune.h"

namespace pirogue::ir {
namespace {

// A loop that hands a value on unchanged may as well read the original, which then counts as invariant.
void bypass_idle_loop_values(Program& program) {
  std::vector<Value*> originals(program.value_count());
  walk(program.body, [&](Op& op) {
    for (Value*& operand : op.operands) {
      if (operand != nullptr && originals[operand->index] != nullptr) operand = originals[operand->index];
    }
    for (size_t i = 0; op.name == kWhileOp && i < op.results.size(); ++i) {
      const Value* argument = op.regions[0].arguments[i];
      if (yielded(op.regions[0])[i + 1] == argument) originals[argument->index] = op.operands[i + 1];
    }
  });
}

bool spread_effects(const Block& block) {
  bool any = false;
  for (const auto& op : block.ops) {
    for (const Block& region : op->regions) op->has_effects |= spread_effects(region);
    any |= op->has_effects;
  }
  return any;
}

class Pruner {
 public:
  explicit Pruner(const Program& program) : needed_(program.value_count()) {}

  void mark(const Block& block) {
    for (size_t place = block.ops.size(); place-- > 0;) {
      const Op& op = *block.ops[place];
      if (!is_needed(op) || op.name == kYieldOp) continue;
      if (op.name == kWhileOp) {
        mark_loop(op);
        continue;
      }
      for (const Value* operand : op.operands) need(operand);
      for (const Block& region : op.regions) {
        for (size_t i = 0; op.name == kIfOp && i < op.results.size(); ++i) {
          if (needed_[op.results[i]->index]) need(yielded(region)[i]);
        }
        mark(region);
      }
    }
  }

  void sweep(Block& block) {
    std::erase_if(block.ops, [&](const auto& op) { return !is_needed(*op); });
    for (const auto& op : block.ops) {
      if (op->name != kIfOp && op->name != kWhileOp) continue;
      const bool is_loop = op->name == kWhileOp;
      for (size_t i = op->results.size(); i-- > 0;) {
        if (needed_[op->results[i]->index]) continue;
        const auto drop = [&](std::vector<Value*>& values, bool after_condition) {
          values.erase(values.begin() + static_cast<int64_t>(i) + (after_condition ? 1 : 0));
        };
        drop(op->results, false);
        for (const Block& region : op->regions) drop(yielded(region), is_loop);
        if (!is_loop) continue;
        drop(op->operands, true);
        drop(op->regions[0].arguments, false);
      }
      for (Block& region : op->regions) sweep(region);
    }
  }

 private:
  void need(const Value* value) {
    if (value != nullptr) needed_[value->index] = true;
  }

  bool is_needed(const Op& op) const {
    return op.has_effects || op.name == kOutputOp || op.name == kInputOp || op.name == kParameterOp ||
           op.name == kYieldOp ||
           std::ranges::any_of(op.results, [&](const Value* result) { return needed_[result->index]; });
  }

  void mark_loop(const Op& op) {
    const Block& body = op.regions[0];
    need(op.operands[0]);
    need(yielded(body)[0]);
    for (bool grew = true; std::exchange(grew, false);) {
      for (size_t i = 0; i < op.results.size(); ++i) {
        if (!needed_[op.results[i]->index]) continue;
        need(op.operands[i + 1]);
        need(yielded(body)[i + 1]);
      }
      mark(body);
      for (size_t i = 0; i < op.results.size(); ++i) {
        grew |= needed_[body.arguments[i]->index] && !needed_[op.results[i]->index];
        if (needed_[body.arguments[i]->index]) need(op.results[i]);
      }
    }
  }

  std::vector<bool> needed_;  // by value
};

}  // namespace

void remove_dead_ops(Program& program) {
  bypass_idle_loop_values(program);
  spread_effects(program.body);
  Pruner pruner(program);
  pruner.mark(program.body);
  pruner.sweep(program.body);
}

}  // namespace pirogue::ir
