#include "libexec/tools/stages.h"

#include "libconvert/core/listing.h"

namespace pirogue {

namespace {

Listing list_segment(const Compilation& compilation, std::string_view pass, int64_t rank) {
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

}  // namespace

Listing list_stage(const Trace& trace, std::string_view pass, int64_t rank) {
  if (trace.segments.size() == 1) return list_segment(*trace.segments[0].compilation, pass, rank);
  Listing listing;
  int number = 0;
  for (const Trace::Segment& segment : trace.segments) {
    if (segment.compilation->lowered.empty()) continue;
    listing.push_back({.op = "segment", .attributes = fmt::format("runs = {}", std::max<int64_t>(segment.runs, 1))});
    const std::string prefix = fmt::format("%{}.", ++number);
    for (ListingLine& line : list_segment(*segment.compilation, pass, rank)) {
      for (std::vector<std::string>* names : {&line.results, &line.operands}) {
        for (std::string& name : *names) name.replace(0, 1, prefix);
      }
      ++line.depth;
      listing.push_back(std::move(line));
    }
  }
  return listing;
}

}  // namespace pirogue
