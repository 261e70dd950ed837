#pragma once

#include "libconvert/ir/program.h"

namespace pirogue {

// Paddle 3 works in place, and its passes take for granted much that its own exports do. This spells a program so.
void spell_for_paddle3(ir::Program& program, bool has_weights);

}  // namespace pirogue
