// Collectives between ranks that share one process.
#pragma once

#include "libexec/cpu/kernel.h"

namespace pirogue::cpu {

bool is_collective(core::Value op);

// One rank's side of a collective. Its operands are the operand of every rank, in their order.
Kernel collective_kernel(core::Value op, int64_t ranks);

}  // namespace pirogue::cpu
