#pragma once

#include "libconvert/ir/program.h"

namespace pirogue::ir {

// Throws unless the ops that give a program its structure have the operands, results and regions that they must.
void verify_structure(const Program& program);

}  // namespace pirogue::ir
