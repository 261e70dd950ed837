#pragma once

#include "libconvert/ir/program.h"

namespace pirogue {

// Paddle 3 works in place, and its passes take for granted much that its own exports do. These spell a program so.
void spell_regions_for_paddle3(ir::Program& program);
void spell_updates_for_paddle3(ir::Program& program, bool has_weights);

}  // namespace pirogue
