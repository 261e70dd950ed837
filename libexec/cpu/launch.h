#pragma once

#include <stdexcept>

#include "libconvert/ir/program.h"
#include "libexec/cpu/kernel.h"

namespace pirogue::cpu {

// Runs a kernel. If it refuses its data, as for an index out of range, the error names the user's op.
inline void launch(const Launch& kernel, const ir::Op* source, Operands operands, void* result, ThreadPool& pool) try {
  kernel(operands, result, pool);
} catch (const std::logic_error& refusal) {
  throw Error("{}: {}", source->source, refusal.what());
}

}  // namespace pirogue::cpu
