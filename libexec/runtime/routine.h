// A block as the interpreter walks it.
#pragma once

#include "libconvert/ir/program.h"

namespace pirogue {

struct Step;
using Routine = std::vector<Step>;

struct Step {
  enum class Kind : uint8_t { kCompiled, kIf, kWhile, kYield, kSelect, kAssert, kUnset, kArray, kUpdate, kFetch };

  const ir::Op* op;
  Kind kind;
  // The branches of an `if`. For a loop: the ops that give the same each time and so run once, and then the rest.
  std::vector<Routine> regions;
  absl::InlinedVector<const ir::Value*, 3> dying;  // nothing reads them after this step
  std::vector<bool> consumes;                      // by operand, unless it is compiled: this is its last use
};

// The program's body, without the ops that declare inputs and parameters. Values marked in `lasting` never die.
Routine plan_routine(const ir::Program& program, std::vector<bool> lasting);

}  // namespace pirogue
