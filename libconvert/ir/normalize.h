#pragma once

#include "libconvert/ir/program.h"

namespace pirogue::ir {

// Brings a program read from JSON to the one form that the rest of pirogue knows: inputs are pd_op.data, outputs are
// pd_op.fetch in the order of their columns, every region of an `if` ends in a yield, and no known op works in place.
void normalize(Program& program);

}  // namespace pirogue::ir
