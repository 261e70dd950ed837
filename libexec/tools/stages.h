#pragma once

#include <array>
#include <string_view>

#include "libexec/runtime/trace.h"

namespace pirogue {

// The passes over core ops, in their order.
inline constexpr std::array<std::string_view, 6> kCorePasses{"lower",     "simplify", "propagate",
                                                             "partition", "fuse",     "memory"};

// The program after one of them, segment by segment. From "partition" on, that is one rank's program.
Listing list_stage(const Trace& trace, std::string_view pass, int64_t rank);

}  // namespace pirogue
