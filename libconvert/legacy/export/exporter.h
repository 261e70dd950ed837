#pragma once

#include "libconvert/legacy/legacy_program.h"

namespace pirogue::legacy {

// The program as an export of Paddle 2.6 would have it. An op that has no such form gets a problem, and then the result
// is of no use; or, `for_pirogue`, it is kept under its own name.
Program export_program(ir::Program& program, bool for_pirogue);

}  // namespace pirogue::legacy
