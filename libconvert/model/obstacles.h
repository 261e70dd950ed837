#pragma once

#include <string>
#include <vector>

#include "libconvert/model/model.h"

namespace pirogue {

// The ops of one type that cannot be translated or run.
struct Obstacle {
  ir::Source first;
  std::string reason;  // that of the first
  int64_t count = 0;
};

std::string name_of(const Obstacle& obstacle);

enum class Doubts : uint8_t {
  kCount,   // any problem is an obstacle
  kIgnore,  // only those that no feed could clear up
};

std::vector<Obstacle> find_obstacles(const ir::Program& program, Doubts doubts);

void require_outputs(const Model& model);

// Throws if the model has any obstacle, naming them all, or neither gives outputs nor updates parameters.
void require_usable(const Model& model, Doubts doubts);

}  // namespace pirogue
