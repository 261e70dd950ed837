#include "libconvert/dist/partition.h"

#include "libconvert/core/build.h"

namespace pirogue::dist {
namespace {

using core::Value;

struct Partitioner {
  const Sharding& sharding;
  int64_t ranks;
  int64_t rank;

  Value shard_of(Value whole, Placement placement) const {
    if (!placement.is_sharded()) return whole;
    const Shard shard = Shard::of(whole.dim(placement.dim).value(), ranks, rank);
    return core::slice(whole, placement.dim, shard.begin, shard.size);
  }

  // A change of placement goes by way of the whole tensor. The graph merges repeats, so that is made once.
  Value reshard(Value global, Value local, Placement wanted) const {
    const Split& split = sharding[global->id];
    if (split.result == wanted) return local;
    const auto channel = static_cast<int64_t>(global->id);
    if (split.result.is_partial()) local = core::make(core::AllReduce{channel, split.reduction}, {local});
    if (split.result.is_sharded()) {
      local = core::make(core::AllGather{channel, split.result.dim, global.dim(split.result.dim).value()}, {local});
    }
    return shard_of(local, wanted);
  }

  Value localize(Value global, core::Inputs inputs) const {
    const Split& split = sharding[global->id];
    if (inputs.empty()) return shard_of(global, split.result);
    core::Values operands;
    for (size_t i = 0; i < inputs.size(); ++i)
      operands.push_back(reshard(global.input(i), inputs[i], split.operands[i]));
    if (global.as<core::Reshard>() != nullptr) return operands[0];
    core::Op op = global->op;
    std::visit(
        [&](auto& kind) {
          if constexpr (requires { kind.shape; }) {
            if (!split.result.is_sharded()) return;
            Dim& size = kind.shape[split.result.dim];
            size = Shard::of(size.value(), ranks, rank).size;
          }
        },
        op);
    return core::make(std::move(op), operands);
  }
};

}  // namespace

Placement output_placement(Value output, const Sharding& sharding) {
  const Placement placement = sharding[output->id].result;
  return placement.is_sharded() ? placement : Placement{};
}

core::Values partition(core::Inputs outputs, const Sharding& sharding, int64_t ranks, int64_t rank) {
  const Partitioner partitioner{sharding, ranks, rank};
  core::Values locals = core::rewrite(outputs, core::Constants::kWhole, [&](Value global, core::Inputs inputs) {
    return partitioner.localize(global, inputs);
  });
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i]->graph->set_source(outputs[i]->source);
    locals[i] = partitioner.reshard(outputs[i], locals[i], output_placement(outputs[i], sharding));
  }
  return locals;
}

}  // namespace pirogue::dist
