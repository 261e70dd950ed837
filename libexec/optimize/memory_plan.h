#pragma once

#include "libexec/optimize/schedule.h"

namespace pirogue {

// Where each task's result lies in one arena. Values that are never live together share space.
struct MemoryPlan {
  absl::flat_hash_map<size_t, int64_t> offsets;  // in bytes, by node id
  int64_t bytes = 0;
};

MemoryPlan plan_memory(const Schedule& schedule);

}  // namespace pirogue
