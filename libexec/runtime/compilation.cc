#include "libexec/runtime/compilation.h"

#include "libconvert/dist/partition.h"
#include "libexec/optimize/fuse.h"
#include "libexec/optimize/simplify.h"

namespace pirogue {

Compilation::Compilation(absl::FunctionRef<core::Values(core::Graph&)> lower, const RunOptions& options)
    : lowered(lower(graph)), simplified(options.optimize ? simplify(lowered) : lowered), ranks(options.ranks) {
  if (lowered.empty()) return;
  if (options.ranks > 1) sharding = dist::propagate(simplified, options.ranks);
  for (int64_t index = 0; index < options.ranks; ++index) {
    Rank& rank = ranks[index];
    // Partitioning comes first, or a fused bias would be added once per partial sum.
    rank.outputs = options.ranks > 1 ? dist::partition(simplified, sharding, options.ranks, index) : simplified;
    rank.schedule = fuse(rank.outputs, options.optimize);
    rank.memory = plan_memory(rank.schedule);
  }
}

}  // namespace pirogue
