#pragma once

#include "libconvert/ir/program.h"
#include "libconvert/schema/releases.h"

namespace pirogue {

// Rewrites the ops that the target lacks or would compute differently. One that has no other form gets a problem.
void retarget(ir::Program& program, const Target& target);

// Gives a problem to each op that JSON for the target cannot hold.
void find_json_faults(ir::Program& program, const Target& target);

}  // namespace pirogue
