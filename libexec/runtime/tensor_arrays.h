#pragma once

#include "libexec/runtime/context.h"
#include "libexec/runtime/frame.h"

namespace pirogue {

// Runs an op that only puts tensors into an array or takes them out.
void run_array_op(const Step& step, Frame& frame, Context& context);

}  // namespace pirogue
