#pragma once

#include "libconvert/legacy/legacy_program.h"

namespace pirogue::legacy {

// Fills an empty program, with computed types. An op that cannot be translated is kept under the name "legacy.TYPE"
// with its problem, so that all such ops can be reported together, and so that one which is not needed does no harm.
void translate(Program source, ir::Program& target);

}  // namespace pirogue::legacy
