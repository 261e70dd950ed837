#include "libexec/optimize/schedule.h"

#include "libconvert/core/listing.h"

namespace pirogue {

Task lone_task(core::Value op) {
  Task task{.op = op, .result = Access::dense(op), .covered = {op}};
  for (const core::Value input : op->inputs) task.operands.push_back(Access::dense(input));
  if (is_view(op)) task.operands = {*view_of(op, task.operands[0])};
  return task;
}

std::string task_name(const Task& task) {
  if (is_view(task.op)) return "copy";
  std::vector<std::string_view> names;
  for (const core::Value value : task.covered) names.push_back(core::op_name(value));
  return fmt::format("{}", fmt::join(names, " + "));
}

Listing list_schedule(const Schedule& schedule, absl::FunctionRef<std::string(const Task&)> suffix) {
  Listing listing;
  absl::flat_hash_map<size_t, std::string> names;
  const auto name_of_base = [&](core::Value base) {
    return names.emplace(base->id, fmt::format("%{}", names.size() + 1)).first->second;
  };
  const auto spell = [&](const Access& access) {
    const bool is_new = !names.contains(access.base->id);
    std::string name = name_of_base(access.base);
    if (is_new && (access.base->inputs.empty() || access.base->is_constant)) {
      ListingLine& line = listing.emplace_back(core::describe(access.base));
      line.results = {name};
      if (!access.base->inputs.empty()) line = {.results = {name}, .op = "folded", .types = line.types};
    }
    if (access.is_dense() && access.offset == 0) return name;
    return fmt::format("{} from {} by {}", name, access.offset, access.strides);
  };
  for (const Task& task : schedule.tasks) {
    ListingLine line = core::describe(task.op);
    for (const Access& operand : task.operands) line.operands.push_back(spell(operand));
    line.op = task_name(task);
    line.results = {spell(task.result)};
    line.types = name_of(task.result.value.type()) + suffix(task);
    if (is_view(task.op)) line.attributes.clear();
    listing.push_back(std::move(line));
  }
  ListingLine end{.op = "return"};
  for (const Access& output : schedule.outputs) end.operands.push_back(spell(output));
  listing.push_back(std::move(end));
  return listing;
}

}  // namespace pirogue
