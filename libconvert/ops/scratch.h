#pragma once

#include "libconvert/core/build.h"

namespace pirogue::core {

// For a result that only Paddle's own kernels use. It is empty, not absent, since they crash without a place to write.
inline Value scratch_space(Graph& graph, DType dtype) { return broadcast(scalar(graph, dtype, 0.0), {0}); }
inline Value scratch_space(Value model) { return scratch_space(*model->graph, model.dtype()); }

}  // namespace pirogue::core
