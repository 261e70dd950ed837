#include "libexec/tools/report.h"

#include <map>

#include "libconvert/base/axes.h"
#include "libconvert/core/listing.h"
#include "libexec/cpu/collectives.h"
#include "libexec/tools/json_text.h"

namespace pirogue {
namespace {

// A parameter that several segments read counts once, at its largest.
int64_t parameter_bytes(const Trace& trace, int64_t rank) {
  std::map<std::string_view, int64_t> by_name;
  for (const Trace::Segment& segment : trace.segments) {
    const Compilation& compilation = *segment.compilation;
    for (const core::Value value : core::in_order(compilation.simplified, core::Constants::kWhole)) {
      if (value->source->name != ir::kParameterOp || !value->inputs.empty()) continue;
      TensorType local = value.type();
      if (const Placement placement = compilation.placement(value); placement.is_sharded()) {
        local.shape[placement.dim] =
            Shard::of(local.shape[placement.dim].value(), std::ssize(compilation.ranks), rank).size;
      }
      int64_t& bytes = by_name[value->source->attribute("parameter_name").text()];
      bytes = std::max(bytes, local.bytes());
    }
  }
  int64_t total = 0;
  for (const auto& [name, bytes] : by_name) total += bytes;
  return total;
}

// The last one has only been compiled.
int64_t runs_of(const Trace::Segment& segment) { return std::max<int64_t>(segment.runs, 1); }

}  // namespace

int64_t task_flops(const Task& task) {
  int64_t total = 0;
  for (const core::Value value : task.covered) total += core::flops(*value);
  return total;
}

std::string report_json(const Trace& trace, int64_t ranks) {
  const Ints everyone = axis_range(0, ranks);
  Json report{{"collectives", Json::array()}, {"ranks", Json::array()}};
  for (const Trace::Segment& segment : trace.segments) {
    for (const Task& task : segment.compilation->ranks[0].schedule.tasks) {
      if (!cpu::is_collective(task.op)) continue;
      report["collectives"].push_back({{"kind", core::op_name(task.op)},
                                       {"bytes", task.op.type().bytes() * runs_of(segment)},
                                       {"ranks", everyone},
                                       {"cause", name_of(task.op->source->source)}});
    }
  }
  for (const int64_t rank : everyone) {
    int64_t flops = 0;
    int64_t arena = 0;
    for (const Trace::Segment& segment : trace.segments) {
      const Compilation::Rank& local = segment.compilation->ranks[rank];
      for (const Task& task : local.schedule.tasks) flops += task_flops(task) * runs_of(segment);
      arena = std::max(arena, local.memory.bytes);
    }
    const int64_t parameters = parameter_bytes(trace, rank);
    report["ranks"].push_back(
        {{"rank", rank}, {"parameter_bytes", parameters}, {"peak_bytes", parameters + arena}, {"flops", flops}});
  }
  return json_text(report);
}

}  // namespace pirogue
