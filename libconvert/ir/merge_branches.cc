#include "libconvert/ir/merge_branches.h"

#include "libconvert/ir/definitions.h"

namespace pirogue::ir {
namespace {

class Merger {
 public:
  explicit Merger(Program& program) : program_(program), definitions_(program), places_(program.value_count()) {}

  void merge(Block& block) {
    std::unique_ptr<Op>* open = nullptr;  // the last `if`, while nothing has read its results
    for (std::unique_ptr<Op>& op : block.ops) {
      if (op->name == "pd_op.select_input") respell_as_if(*op);
      if (op->name != kIfOp) {
        if (open != nullptr && (op->has_effects || reads(*op, **open))) open = nullptr;
        continue;
      }
      if (open != nullptr && test_of(**open).condition == test_of(*op).condition)
        spent_.push_back(std::exchange(op, absorb(std::move(*open), *op)));
      for (size_t i = 0; i < op->results.size(); ++i) places_[op->results[i]->index] = {op.get(), i};
      open = &op;
    }
    std::erase(block.ops, nullptr);
    for (const auto& op : block.ops) {
      for (Block& region : op->regions) merge(region);
    }
  }

 private:
  struct Test {
    const Value* condition;
    bool is_negated = false;
  };

  Test test_of(const Op& op) const {
    Test test{op.operands[0]};
    for (const Op* negation; (negation = definitions_.op_of(test.condition, "pd_op.logical_not")) != nullptr;)
      test = {negation->operands.at(0), !test.is_negated};
    return test;
  }

  void respell_as_if(Op& select) {
    const Op* cast = definitions_.op_of(select.operands[0], "pd_op.cast");
    if (select.operands.size() != 3 || cast == nullptr || cast->problem) return;
    Value* const condition = cast->operands.at(0);
    if (!condition->type.is_tensor() || condition->type.tensor().dtype != DType::kBool) return;
    for (const size_t choice : {2, 1})
      program_.append(select.regions.emplace_back(), kYieldOp, {select.operands[choice]}).source = select.source;
    select.signature = find_signature(kIfOp);
    select.name = kIfOp;
    select.operands = {condition};
  }

  bool is_result(const Value* value, const Op& op) const {
    return value != nullptr && places_[value->index].first == &op;
  }

  bool reads(const Op& reader, const Op& op) const {
    bool found = false;
    const auto check = [&](const Op& inner) {
      found |= std::ranges::any_of(inner.operands, [&](const Value* operand) { return is_result(operand, op); });
    };
    check(reader);
    for (const Block& region : reader.regions) walk(region, check);
    return found;
  }

  // Each side of `second` goes after the side of `first` that runs with it.
  std::unique_ptr<Op> absorb(std::unique_ptr<Op> first, Op& second) {
    const size_t swap = test_of(*first).is_negated != test_of(second).is_negated ? 1 : 0;
    for (size_t side = 0; side < 2; ++side) {
      Block& earlier = first->regions[side];
      Block& later = second.regions[side ^ swap];
      walk(later, [&](Op& op) {
        for (Value*& operand : op.operands) {
          if (is_result(operand, *first)) operand = yielded(earlier)[places_[operand->index].second];
        }
      });
      std::ranges::copy(yielded(later), std::back_inserter(yielded(earlier)));
      earlier.ops.insert(earlier.ops.end() - 1, std::make_move_iterator(later.ops.begin()),
                         std::make_move_iterator(later.ops.end() - 1));
    }
    first->results.insert(first->results.end(), second.results.begin(), second.results.end());
    first->has_effects |= second.has_effects;
    return first;
  }

  Program& program_;
  Definitions definitions_;
  std::vector<std::unique_ptr<Op>> spent_;            // which the definitions still point to
  std::vector<std::pair<const Op*, size_t>> places_;  // by value: the `if` that gives it, and as which result
};

}  // namespace

void merge_branches(Program& program) { Merger(program).merge(program.body); }

}  // namespace pirogue::ir
