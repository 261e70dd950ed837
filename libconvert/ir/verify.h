#pragma once

#include "libconvert/ir/program.h"

namespace pirogue::ir {

// Throws unless each value is defined once, before its uses and in sight of them, and the ops that give the program its
// structure have the operands, results and regions that they must. It runs after every reader and every pass.
void verify(const Program& program);

}  // namespace pirogue::ir
