#pragma once

#include "libconvert/core/build.h"

namespace pirogue::core {

// For each value, how many entries of the sorted sequence are below it, or with `counts_equal` not above it. The
// sequence is a vector, or has one along its last axis for each row of values.
Value entries_before(Value sequence, Value values, bool counts_equal);

}  // namespace pirogue::core
