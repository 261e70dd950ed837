#pragma once

#include "kernels/common/recurrent_shape.h"

namespace pirogue::cpu::plain {

// One sequence after another, and one step after another.
void recurrent(const RecurrentShape& shape, const RecurrentOperands<double>& operands, double* states);

}  // namespace pirogue::cpu::plain
