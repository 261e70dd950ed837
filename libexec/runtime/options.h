#pragma once

#include <string>
#include <vector>

#include "libconvert/lower/lowering.h"

namespace pirogue {

struct RunOptions {
  int threads = 0;  // 0 for all the cores that this process may use
  bool optimize = true;
  int64_t ranks = 1;
  // "NAME=S0" or "NAME=R"; the last to match a value wins. With none, the inputs are shared out along dimension 0.
  std::vector<std::string> shards;
};

// The number of ranks that --mesh describes: "4", or "dp=4".
int64_t parse_mesh(std::string_view spec);

core::Pins resolve_shards(const ir::Program& program, const RunOptions& options);

}  // namespace pirogue
