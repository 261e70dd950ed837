#pragma once

#include <vector>

#include "libconvert/core/graph.h"

namespace pirogue::dist {

// How one node is run on a mesh.
struct Split {
  Placement result;
  absl::InlinedVector<Placement, 3> operands;  // what it needs; a reshard supplies that where the operand differs
  Reduction reduction = Reduction::kSum;       // that completes a partial result
};

// By node id.
using Sharding = std::vector<Split>;

// Spreads the placements of the graph's reshard ops over all its nodes, by their factors alone. A node that has no
// factor for an operand's sharded dimension gets that operand whole.
Sharding propagate(core::Inputs outputs, int64_t ranks);

}  // namespace pirogue::dist
