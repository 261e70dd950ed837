#pragma once

#include "libconvert/dist/propagate.h"
#include "libexec/optimize/memory_plan.h"
#include "libexec/runtime/options.h"

namespace pirogue {

// A segment's way to a schedule per rank, for inputs of known sizes, with every stage kept.
struct Compilation {
  struct Rank {
    core::Values outputs;
    Schedule schedule;
    MemoryPlan memory;
  };

  Compilation(absl::FunctionRef<core::Values(core::Graph&)> lower, const RunOptions& options);

  // Replicated, when there is one rank.
  Placement placement(core::Value value) const { return sharding.empty() ? Placement{} : sharding[value->id].result; }

  core::Graph graph;
  core::Values lowered;
  core::Values simplified;
  dist::Sharding sharding;
  std::vector<Rank> ranks;
};

}  // namespace pirogue
