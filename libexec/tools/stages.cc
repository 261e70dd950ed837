#include "libexec/tools/stages.h"

#include "libconvert/core/listing.h"

namespace pirogue {

Listing list_stage(const Compilation& compilation, std::string_view pass, int64_t rank) {
  require(rank >= 0 && rank < std::ssize(compilation.ranks), "there is no rank {} on a mesh of {}", rank,
          compilation.ranks.size());
  const Compilation::Rank& local = compilation.ranks[rank];
  if (pass == "lower") return core::list_graph(compilation.lowered);
  if (pass == "simplify") return core::list_graph(compilation.simplified);
  if (pass == "propagate") {
    return core::list_graph(compilation.simplified,
                            [&](core::Value value) { return " " + name_of(compilation.placement(value)); });
  }
  if (pass == "partition") return core::list_graph(local.outputs);
  return list_schedule(local.schedule, [&](const Task& task) {
    return pass == "memory" ? fmt::format(" at {}", local.memory.offsets.at(task.result.base->id)) : "";
  });
}

}  // namespace pirogue
