#include "libconvert/target/paddle3_forms.h"

#include <map>
#include <set>

namespace pirogue {
namespace {

class Speller {
 public:
  explicit Speller(ir::Program& program) : program_(program), uses_(program.value_count()) {
    ir::walk(program.body, [&](const ir::Op& op) {
      for (const ir::Value* operand : op.operands) {
        if (operand != nullptr) ++uses_[operand->index];
      }
      if (op.name == "pd_op.array_write_" && op.operands[1]->type.is_tensor())
        written_.push_back(op.operands[1]->type.tensor().shape);
    });
  }

  void spell_block(ir::Block& block, const ir::Op* owner) {
    std::set<const ir::Value*> unshared;  // made here, and not yet handed out
    for (std::unique_ptr<ir::Op>& op : std::exchange(block.ops, {})) {
      for (ir::Block& region : op->regions) spell_block(region, op.get());
      if (op->name == ir::kWhileOp) copy_first_values(*op, block, unshared);
      if (op->name == ir::kYieldOp || op->name == ir::kOutputOp) copy_shared_values(*op, block, owner, unshared);
      if (joins_unlike_entries(*op)) {
        join_in_a_loop(*op, block);
        continue;
      }
      if (op->name != ir::kInputOp && op->name != ir::kParameterOp)
        unshared.insert(op->results.begin(), op->results.end());
      block.ops.push_back(std::move(op));
    }
  }

  // An existing parameter is updated in place, and set_parameter is only for one that a startup program makes.
  void spell_updates(bool has_weights) {
    std::vector<std::pair<std::string, ir::Value*>> updates;
    for (const ir::Op* op : program_.ops_named(ir::kUpdateOp))
      updates.emplace_back(op->attribute("parameter_name").text(), copy(op->operands[0], program_.body));
    if (updates.empty()) return;
    std::map<std::string, ir::Value*> states(updates.begin(), updates.end());
    std::map<const ir::Value*, ir::Value*> renewed;
    for (std::unique_ptr<ir::Op>& op : std::exchange(program_.body.ops, {})) {
      ir::Value* const state =
          op->name == ir::kParameterOp && states.contains(op->results[0]->name) ? op->results[0] : nullptr;
      if (op->name == ir::kUpdateOp || (state != nullptr && !has_weights && uses_[state->index] == 0)) continue;
      program_.body.ops.push_back(std::move(op));
      // The predictor would fold what is computed from a parameter, but not from the result of an op that works in
      // place.
      if (state != nullptr) renewed[state] = emit(program_.body, "assign_out_", {state, state}, state->type);
    }
    std::map<std::string, ir::Value*> targets;
    for (const auto& [state, value] : renewed) targets[state->name] = value;
    ir::walk(program_.body, [&](ir::Op& op) {
      for (ir::Value*& operand : op.operands) {
        const auto found = renewed.find(operand);
        if (found != renewed.end() && std::ranges::count(op.results, found->second) == 0) operand = found->second;
      }
    });
    for (const auto& [name, value] : updates) {
      if (!targets.contains(name)) program_.append_update(name, value);
      if (targets.contains(name)) emit(program_.body, "assign_out_", {value, targets[name]}, targets[name]->type);
    }
  }

 private:
  ir::Value* emit(ir::Block& block, std::string_view name, std::vector<ir::Value*> operands, const ir::Type& type,
                  ir::Attributes attributes = {}) {
    ir::Value* const result = program_.append(block, name, std::move(operands), std::move(attributes)).results[0];
    result->type = type;
    return result;
  }
  ir::Value* copy(ir::Value* value, ir::Block& block) { return emit(block, "assign", {value}, value->type); }

  // A loop overwrites its first values, and 3.3 wants them declared as what they become.
  void copy_first_values(ir::Op& loop, ir::Block& block, const std::set<const ir::Value*>& unshared) {
    for (size_t i = 0; i < loop.results.size(); ++i) {
      ir::Value*& first = loop.operands[i + 1];
      const ir::Type& type = loop.results[i]->type;
      if (!first->type.is_tensor() || !type.is_tensor()) continue;
      const bool fits = first->type.tensor().dtype == type.tensor().dtype &&
                        may_equal(first->type.tensor().shape, type.tensor().shape);
      if (!fits || !unshared.contains(first) || uses_[first->index] > 1)
        first = emit(block, "assign", {first}, fits ? first->type : type);
    }
  }

  // A result shares its storage with what was yielded, and may then be overwritten.
  void copy_shared_values(ir::Op& op, ir::Block& block, const ir::Op* owner, std::set<const ir::Value*>& unshared) {
    for (size_t i = 0; i < op.operands.size(); ++i) {
      ir::Value*& value = op.operands[i];
      const bool stays = owner != nullptr && owner->name == ir::kWhileOp && i > 0 && value == block.arguments[i - 1];
      if (unshared.erase(value) == 0 && !stays && value->type.is_tensor()) value = copy(value, block);
    }
  }

  // Paddle 3 joins only entries of one shape, where 2.6 lets them differ along the axis.
  bool joins_unlike_entries(const ir::Op& op) const {
    if (op.name != "pd_op.array_to_tensor" || op.attribute("use_stack").flag() || uses_[op.results[1]->index] > 0)
      return false;
    const int64_t rank = op.results[0]->type.tensor().rank();
    if (rank == 0) return false;
    std::set<int64_t> sizes;
    for (const Shape& shape : written_) {
      if (std::ssize(shape) == rank)
        sizes.insert(shape[checked_axis(op.attribute("axis").integer(), rank)].value_or(-1));
    }
    return sizes.size() > 1 || sizes.contains(-1);
  }

  void join_in_a_loop(const ir::Op& op, ir::Block& block) {
    const ir::Type index = ir::Type::of({DType::kInt64, {1}});
    const ir::Type truth = ir::Type::of({DType::kBool, {1}});
    ir::Type joined = op.results[0]->type;
    joined.tensors[0].shape[checked_axis(op.attribute("axis").integer(), joined.tensor().rank())] = {};
    const auto number = [&](ir::Block& place, int64_t value) {
      return emit(place, "full", {}, index, {{"shape", Ints{1}}, {"value", value}, {"dtype", DType::kInt64}});
    };
    ir::Value* const array = op.operands[0];
    ir::Value* const length = emit(block, "array_length", {array}, index);
    ir::Value* const first = copy(emit(block, "array_read", {array, number(block, 0)}, joined), block);
    ir::Value* const has_more = emit(block, "less_than", {number(block, 1), length}, truth);
    ir::Op& loop = program_.append(block, ir::kWhileOp, {has_more, number(block, 1), first});
    loop.results = {program_.add_value(index), op.results[0]};
    op.results[0]->type = joined;

    ir::Block& body = loop.regions.emplace_back();
    body.arguments = {program_.add_value(index), program_.add_value(joined)};
    ir::Value* const pair =
        emit(body, "builtin.combine", {body.arguments[1], emit(body, "array_read", {array, body.arguments[0]}, joined)},
             {ir::Type::Kind::kList, {joined.tensor(), joined.tensor()}});
    ir::Value* const longer = emit(body, "concat", {pair, number(body, op.attribute("axis").integer())}, joined);
    ir::Value* const next = emit(body, "add", {body.arguments[0], number(body, 1)}, index);
    program_.append(body, ir::kYieldOp, {emit(body, "less_than", {next, length}, truth), next, longer});
  }

  ir::Program& program_;
  std::vector<int64_t> uses_;   // by value
  std::vector<Shape> written_;  // to any tensor array
};

}  // namespace

void spell_regions_for_paddle3(ir::Program& program) { Speller(program).spell_block(program.body, nullptr); }

void spell_updates_for_paddle3(ir::Program& program, bool has_weights) { Speller(program).spell_updates(has_weights); }

}  // namespace pirogue
