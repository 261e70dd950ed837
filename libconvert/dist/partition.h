#pragma once

#include "libconvert/dist/propagate.h"

namespace pirogue::dist {

// How an output leaves the mesh: as shards if it has them, else complete.
Placement output_placement(core::Value output, const Sharding& sharding);

// What one rank computes: the outputs' shards, from shards of the inputs and parameters, with collectives wherever a
// placement changes. Every rank's graph has the same collectives in the same order.
core::Values partition(core::Inputs outputs, const Sharding& sharding, int64_t ranks, int64_t rank);

}  // namespace pirogue::dist
