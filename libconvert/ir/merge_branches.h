#pragma once

#include "libconvert/ir/program.h"

namespace pirogue::ir {

// A legacy cond is a block for each side and a select_input for each result. This makes one `if` of them.
void merge_branches(Program& program);

}  // namespace pirogue::ir
