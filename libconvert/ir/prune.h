#pragma once

#include "libconvert/ir/program.h"

namespace pirogue::ir {

// Removes the ops, results of regions and loop values that no output or effect needs. Inputs and parameters stay.
void remove_dead_ops(Program& program);

}  // namespace pirogue::ir
