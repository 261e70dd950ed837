#pragma once

#include "libconvert/core/graph.h"

namespace pirogue {

// Rewrites that need no knowledge of a value's users. Arithmetic that does nothing goes, and transposes and reshapes
// move down past the ops that do not care. The transposes around each convolution thereby meet and cancel, which leaves
// a network channels-last from end to end.
core::Values simplify(core::Inputs outputs);

}  // namespace pirogue
