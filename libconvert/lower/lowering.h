#pragma once

#include "libconvert/ops/call.h"

namespace pirogue::core {

// Turns one of Paddle's ops, which must have a composite, into core ops. `item_of` says what its operands have become.
// Without an evaluator, only the types of the results count.
Results lower(const ir::Op& op, absl::FunctionRef<const Item&(const ir::Value&)> item_of, Graph& graph,
              ir::Semantics semantics, Evaluator* evaluator);

}  // namespace pirogue::core
