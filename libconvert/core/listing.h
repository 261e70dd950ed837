#pragma once

#include <absl/functional/function_ref.h>

#include "libconvert/core/graph.h"
#include "libconvert/ir/listing.h"

namespace pirogue::core {

// "conv", or for an elementwise op its function.
std::string_view op_name(Value value);

// A line for the node, without results or operands.
ListingLine describe(Value value);

// `suffix` gives what follows each value's type.
Listing list_graph(Inputs outputs, absl::FunctionRef<std::string(Value)> suffix = [](Value) { return std::string(); });

}  // namespace pirogue::core
