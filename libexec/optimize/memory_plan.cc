#include "libexec/optimize/memory_plan.h"

#include <map>

namespace pirogue {
namespace {

// Hands out the lowest gap that fits, so that what was just freed, and is still in cache, is soon used again.
class FirstFit {
 public:
  int64_t take(int64_t bytes) {
    auto gap = std::ranges::find_if(gaps_, [&](const auto& entry) { return entry.second - entry.first >= bytes; });
    const auto [begin, end] = *gap;
    gaps_.erase(gap);
    if (begin + bytes < end) gaps_.emplace(begin + bytes, end);
    return begin;
  }

  void give_back(int64_t begin, int64_t bytes) {
    int64_t end = begin + bytes;
    if (const auto after = gaps_.extract(end)) end = after.mapped();
    const auto next = gaps_.lower_bound(begin);
    if (next != gaps_.begin() && std::prev(next)->second == begin) begin = std::prev(next)->first;
    gaps_[begin] = end;
  }

 private:
  std::map<int64_t, int64_t> gaps_{{0, INT64_MAX}};  // from begin to end
};

int64_t space_for(core::Value value) { return round_up(std::max<int64_t>(value.type().bytes(), 1), kCacheLine); }

// A chain may overwrite an operand that it reads only at the place it writes, and a scatter the tensor that it changes.
bool may_overwrite(const Task& task, core::Value base) {
  if (task.op.as<core::Scatter>() != nullptr) {
    const Access& target = task.operands[0];
    return target.base == base && target.value.count() == base.count() &&
           std::ranges::count(task.operands, base, &Access::base) == 1;
  }
  return !task.chain.empty() && base.dtype() == DType::kFloat32 && base.count() == task.result.value.count() &&
         std::ranges::all_of(task.operands, [&](const Access& operand) {
           return operand.base != base || (operand.value.shape() == task.result.value.shape() && operand.is_dense());
         });
}

}  // namespace

MemoryPlan plan_memory(const Schedule& schedule) {
  absl::flat_hash_map<size_t, const Task*> last_reader;
  for (const Task& task : schedule.tasks) {
    for (const Access& operand : task.operands) last_reader[operand.base->id] = &task;
    last_reader[task.result.base->id] = nullptr;
  }
  for (const Access& output : schedule.outputs) last_reader[output.base->id] = nullptr;

  MemoryPlan plan;
  FirstFit arena;
  for (const Task& task : schedule.tasks) {
    core::Values dying;
    for (const Access& operand : task.operands) {
      const Task*& reader = last_reader[operand.base->id];
      if (reader != &task || !plan.offsets.contains(operand.base->id)) continue;
      dying.push_back(operand.base);
      reader = nullptr;
    }
    const core::Value result = task.result.base;
    auto* const reused = std::ranges::find_if(dying, [&](core::Value base) { return may_overwrite(task, base); });
    if (reused != dying.end()) {
      plan.offsets.emplace(result->id, int64_t{plan.offsets.at((*reused)->id)});
      dying.erase(reused);
    } else if (!plan.offsets.contains(result->id)) {
      const int64_t offset = plan.offsets[result->id] = arena.take(space_for(result));
      plan.bytes = std::max(plan.bytes, offset + space_for(result));
    }
    for (const core::Value base : dying) arena.give_back(plan.offsets.at(base->id), space_for(base));
  }
  return plan;
}

}  // namespace pirogue
