#pragma once

#include <string>

#include "libexec/runtime/trace.h"

namespace pirogue {

// The JSON of --report: one step's collectives, and each rank's memory and arithmetic.
std::string report_json(const Trace& trace, int64_t ranks);

// Of all the ops that it covers.
int64_t task_flops(const Task& task);

}  // namespace pirogue
