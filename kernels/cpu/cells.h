// What a recurrent cell does to one sequence once its state has been multiplied by the weights.
#pragma once

#include "kernels/common/recurrent_shape.h"

namespace pirogue::cpu {

struct CellRow {
  const float* x;
  const float* sums;  // hW
  const float* vectors;
  const float* before;
  float* after;
};

// Whether the functions below know all its activations.
bool has_tuned_cell(const Recurrence& recurrence);

// For Cell::kGruResetFirst: writes r h in place of the new state, to be multiplied by Wn for the last part of `sums`.
void reset_state(const RecurrentShape& shape, const CellRow& row);

void update_state(const RecurrentShape& shape, const CellRow& row);

}  // namespace pirogue::cpu
