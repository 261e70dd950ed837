#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "libconvert/ir/program.h"

namespace pirogue {

struct RunOptions {
  int threads = 0;  // 0 for all the cores that this process may use
  bool optimize = true;
  int64_t ranks = 1;
  // "NAME=S0" or "NAME=R"; the last to match a value wins. With none, the inputs are shared out along dimension 0.
  std::vector<std::string> shards;
  uint64_t seed = 0;
  bool draws_in_turn = false;  // random ops take the next key, wherever they stand, as those of a translation would
};

// The number of ranks that --mesh describes: "4", or "dp=4".
int64_t parse_mesh(std::string_view spec);

// Placements that the user asked for. A negative dimension counts from the end, and nothing means replicated.
using Pins = absl::flat_hash_map<const ir::Value*, std::optional<int64_t>>;

Pins resolve_shards(const ir::Program& program, const RunOptions& options);

}  // namespace pirogue
