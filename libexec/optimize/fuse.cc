#include "libexec/optimize/fuse.h"

#include "libexec/optimize/epilogue_fusion.h"

namespace pirogue {
namespace {

using core::Value;

// Inside a chain, the result of a comparison is a float too.
bool fits_chain(Value value) {
  return value.as<core::Elementwise>() != nullptr && value->inputs.back().dtype() == DType::kFloat32;
}

bool is_depthwise(Value op) {
  const auto* conv = op.as<core::Conv>();
  return conv != nullptr && conv->groups > 1 && op.dim(3) == conv->groups && op.input().dim(3) == conv->groups;
}

bool is_pointwise(Value op) {
  const auto* conv = op.as<core::Conv>();
  return conv != nullptr && conv->groups == 1 && conv->y == Window{} && conv->x == Window{} &&
         op.dim(1) == op.input().dim(1) && op.dim(2) == op.input().dim(2);
}

// Whether the kernel for `op` can read that operand as it lies.
bool follows_strides(Value op, size_t operand, const Access& access) {
  if (op.as<core::Elementwise>() != nullptr || op.as<core::Cast>() != nullptr || op.as<core::Concat>() != nullptr)
    return true;
  if (op.dtype() != DType::kFloat32) return false;
  if (op.as<core::Matmul>() != nullptr) return operand == 1 || access.runs_along(-1);
  const auto* conv = op.as<core::Conv>();
  constexpr int64_t kMostColourPlanes = 4;
  return conv != nullptr && operand == 0 &&
         (access.runs_along(3) || (conv->groups == 1 && access.value.dim(3).value() <= kMostColourPlanes));
}

class Fuser {
 public:
  Fuser(core::Inputs outputs, bool combine)
      : outputs_(outputs),
        order_(core::in_order(outputs, core::Constants::kAsLeaves)),
        states_(outputs[0]->graph->size()) {
    for (const Value value : order_) {
      if (value->is_constant) continue;
      for (const Value input : value->inputs) {
        State& state = states_[input->id];
        state.sole_user = state.uses++ == 0 || state.sole_user == value ? value : Value();
      }
    }
    for (const Value output : outputs) states_[output->id] = {.uses = states_[output->id].uses + 1};
    if (combine) group_heavy_ops();
    group_other_ops(combine);
    if (combine) write_into_concats();
  }

  // Goes backwards, so that a view is copied only once some reader has asked for that.
  Schedule schedule() {
    Schedule result;
    for (const Value output : outputs_) result.outputs.push_back(read(output));
    for (size_t place = order_.size(); place-- > 0;) {
      const Value value = order_[place];
      State& state = states_[value->id];
      if (state.is_copied) {
        result.tasks.push_back(
            {.op = value, .operands = {read(value)}, .result = Access::dense(value), .covered = {value}});
      } else if (state.group != kNoGroup) {
        Group& group = groups_[state.group];
        connect(group);
        result.tasks.push_back(std::move(group.task));
      }
    }
    std::ranges::reverse(result.tasks);
    return result;
  }

 private:
  static constexpr size_t kNoGroup = SIZE_MAX;

  struct Group {
    Task task;
    core::Values inputs;
  };

  struct State {
    int uses = 0;
    Value sole_user;
    size_t group = kNoGroup;  // that ends with this value
    bool is_covered = false;
    bool is_copied = false;
  };

  bool needs_task(Value value) const {
    return !value->is_constant && !value->inputs.empty() && !is_view(value) && !states_[value->id].is_covered;
  }

  void add_group(Group group) {
    const Value last = group.task.covered.back();
    for (const Value value : group.task.covered) states_[value->id].is_covered = true;
    group.task.result = Access::dense(last);
    states_[last->id].group = groups_.size();
    groups_.push_back(std::move(group));
  }

  void group_heavy_ops() {
    for (const Value op : order_) {
      if (!needs_task(op) || !takes_epilogue(op)) continue;
      op->graph->set_source(op->source);
      Group group{{.op = op}, op->inputs};
      if (is_pointwise(op)) take_depthwise(group);
      group.task.covered.push_back(op);
      EpilogueBuilder builder(op);
      for (Value user = states_[op->id].sole_user; user && needs_task(user) && builder.absorb(user);) {
        group.task.covered.push_back(user);
        user = states_[user->id].sole_user;
      }
      group.task.epilogue = builder.epilogue();
      if (builder.epilogue().residual) group.inputs.push_back(builder.epilogue().residual);
      add_group(std::move(group));
    }
  }

  void take_depthwise(Group& group) {
    State& between = states_[group.inputs[0]->id];
    if (between.group == kNoGroup || between.uses != 1 || !group.inputs[1]->is_constant) return;
    const Group& before = groups_[between.group];
    if (!is_depthwise(before.task.op) || before.task.epilogue.residual || !before.inputs[1]->is_constant) return;
    group.inputs[0] = before.inputs[0];
    group.task.depthwise = before.task.op;
    group.task.depthwise_epilogue = before.task.epilogue;
    group.task.covered = before.task.covered;
    between.group = kNoGroup;
  }

  void group_other_ops(bool combine) {
    for (size_t place = order_.size(); place-- > 0;) {
      const Value op = order_[place];
      if (!needs_task(op)) continue;
      add_group(fits_chain(op) && op.dtype() == DType::kFloat32 ? chain_ending_in(op, combine)
                                                                : Group{{.op = op, .covered = {op}}, op->inputs});
    }
  }

  // An op joins the chain once all its uses are inside it.
  Group chain_ending_in(Value last, bool combine) {
    std::vector<Value> members{last};
    std::vector<Value> reads;
    for (size_t next = 0; next < members.size(); ++next) {
      for (const Value input : members[next]->inputs) {
        reads.push_back(input);
        // Each member brings at most three inputs.
        const bool has_room = 4 * (members.size() + 1) <= kMostChainValues;
        if (combine && has_room && needs_task(input) && fits_chain(input) && input.shape() == last.shape() &&
            std::ranges::count(reads, input) == states_[input->id].uses) {
          members.push_back(input);
        }
      }
    }
    std::ranges::reverse(members);
    Group group{{.op = last, .covered = members}, {}};
    for (const Value value : reads) {
      if (std::ranges::count(members, value) + std::ranges::count(group.inputs, value) == 0)
        group.inputs.push_back(value);
    }
    std::vector<Value> numbered(group.inputs.begin(), group.inputs.end());
    for (const Value member : members) {
      Instruction& instruction = group.task.chain.emplace_back(Instruction{member.as<core::Elementwise>()->fn, {}});
      for (size_t i = 0; i < member->inputs.size(); ++i) {
        instruction.operands[i] = static_cast<uint8_t>(std::ranges::find(numbered, member.input(i)) - numbered.begin());
      }
      numbered.push_back(member);
    }
    return group;
  }

  // A kernel with an epilogue can write rows that lie apart, so its part of a concat along the last axis needs no copy.
  void write_into_concats() {
    for (const Value joined : order_) {
      const auto* op = joined.as<core::Concat>();
      if (op == nullptr || joined->is_constant || op->axis != joined.rank() - 1) continue;
      Access place = Access::dense(joined);
      for (const Value part : joined->inputs) {
        const State& state = states_[part->id];
        if (state.uses == 1 && state.group != kNoGroup && takes_epilogue(groups_[state.group].task.op)) {
          groups_[state.group].task.result = {part, joined, place.offset, place.strides};
        }
        place.offset += part.dim(-1).value();
      }
    }
  }

  // Follows views back to where the elements are.
  Access read(Value value) {
    core::Values views;
    for (; is_view(value); value = value.input()) views.push_back(value);
    const size_t group = states_[value->id].group;
    Access access = group != kNoGroup ? groups_[group].task.result : Access::dense(value);
    for (size_t i = views.size(); i-- > 0;) {
      const std::optional<Access> next = view_of(views[i], access);
      access = next ? *next : *view_of(views[i], copied(access.value));
    }
    return access;
  }

  Access copied(Value view) {
    if (!view->is_constant) states_[view->id].is_copied = true;
    return Access::dense(view);
  }

  void connect(Group& group) {
    Task& task = group.task;
    for (size_t i = 0; i < group.inputs.size(); ++i) {
      const Access access = read(group.inputs[i]);
      const bool is_residual = task.epilogue.residual && i + 1 == group.inputs.size();
      const Value reader = task.depthwise && i == 0 ? task.depthwise : task.op;
      const bool serves = access.is_dense() || (!is_residual && follows_strides(reader, i, access));
      task.operands.push_back(serves ? access : copied(group.inputs[i]));
    }
  }

  core::Inputs outputs_;
  std::vector<Value> order_;
  std::vector<State> states_;  // by node id
  std::vector<Group> groups_;
};

}  // namespace

Schedule fuse(core::Inputs outputs, bool combine) { return Fuser(outputs, combine).schedule(); }

}  // namespace pirogue
