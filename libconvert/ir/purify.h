#pragma once

#include "libconvert/ir/program.h"

namespace pirogue::ir {

// Ends the working in place of known ops: later readers of what an op overwrote read its result. What a region
// overwrites outside itself becomes a result of its op, and an overwritten parameter gets an update at the end.
void purify(Program& program);

}  // namespace pirogue::ir
