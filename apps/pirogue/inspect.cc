#include <iostream>

#include "apps/pirogue/commands.h"
#include "libconvert/model/obstacles.h"
#include "libexec/tools/inspection.h"
#include "libexec/tools/known_ops.h"

namespace pirogue::app {

Status inspect(const Arguments& arguments) {
  const Model model = arguments.load(true);
  std::cout << (arguments.json ? inspection_json(model) : inspection_text(model));
  const std::vector<Obstacle> obstacles = find_obstacles(*model.program, Doubts::kCount);
  std::vector<std::string> types;
  for (const Obstacle& obstacle : obstacles) types.push_back(obstacle.first.type);
  require(types.empty(), "{}: cannot translate or run {}", model.path.string(), fmt::join(types, ", "));
  return kSuccess;
}

Status ops(const Arguments& arguments) {
  std::cout << (arguments.json ? known_ops_json() : arguments.markdown ? known_ops_markdown() : known_ops_text());
  return kSuccess;
}

}  // namespace pirogue::app
