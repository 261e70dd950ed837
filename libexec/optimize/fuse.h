#pragma once

#include "libexec/optimize/schedule.h"

namespace pirogue {

// Groups a graph's ops into tasks. Constants get none, and a view gets one only where its reader cannot follow strides.
// Without `combine`, each task does one op.
Schedule fuse(core::Inputs outputs, bool combine);

}  // namespace pirogue
