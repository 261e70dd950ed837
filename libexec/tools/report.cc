#include "libexec/tools/report.h"

#include <numeric>

#include "libconvert/core/listing.h"
#include "libexec/cpu/collectives.h"
#include "libexec/tools/json_text.h"

namespace pirogue {
namespace {

int64_t parameter_bytes(const Compilation& compilation, int64_t rank) {
  int64_t bytes = 0;
  for (const core::Value value : core::in_order(compilation.simplified, core::Constants::kWhole)) {
    if (value.as<core::Parameter>() == nullptr) continue;
    TensorType local = value.type();
    if (const Placement placement = compilation.placement(value); placement.is_sharded()) {
      local.shape[placement.dim] =
          Shard::of(local.shape[placement.dim].value(), std::ssize(compilation.ranks), rank).size;
    }
    bytes += local.bytes();
  }
  return bytes;
}

}  // namespace

int64_t task_flops(const Task& task) {
  int64_t total = 0;
  for (const core::Value value : task.covered) total += core::flops(*value);
  return total;
}

std::string report_json(const Compilation& compilation) {
  std::vector<int64_t> everyone(compilation.ranks.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  Json report{{"collectives", Json::array()}, {"ranks", Json::array()}};
  for (const Task& task : compilation.ranks[0].schedule.tasks) {
    if (!cpu::is_collective(task.op)) continue;
    report["collectives"].push_back({{"kind", core::op_name(task.op)},
                                     {"bytes", task.op.type().bytes()},
                                     {"ranks", everyone},
                                     {"cause", name_of(task.op->source->source)}});
  }
  for (const int64_t rank : everyone) {
    int64_t flops = 0;
    for (const Task& task : compilation.ranks[rank].schedule.tasks) flops += task_flops(task);
    const int64_t parameters = parameter_bytes(compilation, rank);
    report["ranks"].push_back({{"rank", rank},
                               {"parameter_bytes", parameters},
                               {"peak_bytes", parameters + compilation.ranks[rank].memory.bytes},
                               {"flops", flops}});
  }
  return json_text(report);
}

}  // namespace pirogue
