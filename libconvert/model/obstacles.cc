#include "libconvert/model/obstacles.h"

#include <map>

namespace pirogue {

std::string name_of(const Obstacle& obstacle) {
  const ir::Source& first = obstacle.first;
  std::string place = name_of(first);
  if (obstacle.count > 1 && first.position >= 0)
    place.insert(first.type.size() + 2, fmt::format("{} times, first at ", obstacle.count));
  return fmt::format("{}: {}", place, obstacle.reason);
}

std::vector<Obstacle> find_obstacles(const ir::Program& program, Doubts doubts) {
  std::vector<Obstacle> obstacles;
  std::map<std::string_view, size_t> by_type;
  const ir::Source* last = nullptr;
  ir::walk(program.body, [&](const ir::Op& op) {
    if (!op.problem || (!op.problem->certain && doubts == Doubts::kIgnore)) return;
    if (last != nullptr && *last == op.source) return;
    last = &op.source;
    const auto [entry, is_new] = by_type.emplace(op.source.type, obstacles.size());
    if (is_new) obstacles.push_back({op.source, op.problem->reason});
    ++obstacles[entry->second].count;
  });
  return obstacles;
}

void require_outputs(const Model& model) {
  if (model.program->ops_named(ir::kOutputOp).empty())
    throw Error("{}: the program names no outputs", model.path.string()).with_hint("choose some with --fetch");
}

void require_usable(const Model& model, Doubts doubts) {
  const std::vector<Obstacle> obstacles = find_obstacles(*model.program, doubts);
  require(obstacles.empty(), "{}: some of its ops cannot be translated or run:\n  {}", model.path.string(),
          fmt::join(obstacles, "\n  "));
  if (model.program->ops_named(ir::kUpdateOp).empty()) require_outputs(model);
}

}  // namespace pirogue
