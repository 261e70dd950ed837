#pragma once

#include "libconvert/ops/call.h"

namespace pirogue::core {

DType promoted_dtype(const TensorType& x, const TensorType& y);

// The operands `x` and `y`, in one dtype.
std::pair<Value, Value> promoted(const Call& op);

}  // namespace pirogue::core
