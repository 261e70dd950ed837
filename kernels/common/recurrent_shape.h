// The sizes and operands of a recurrent layer, as its kernels take them.
#pragma once

#include <span>

#include "kernels/common/recurrence.h"

namespace pirogue {

// In the ops that have this cell, Paddle first clips a sigmoid's operand, so a gate never opens by its last 2e-6.
constexpr bool clips_sigmoid(const Recurrence& recurrence) { return recurrence.cell == Cell::kGruResetFirst; }
inline constexpr float kSigmoidLow = -40;
inline constexpr float kSigmoidHigh = 13;

struct RecurrentShape {
  Recurrence recurrence;
  int64_t rows;
  int64_t hidden;
  int64_t stride;  // the rows from one step to the next

  int64_t input_width() const { return gate_count(recurrence.cell) * hidden; }
  int64_t state_width() const { return state_count(recurrence.cell) * hidden; }
};

// The rows of one sequence. No two sequences share a row.
struct Walk {
  int64_t first_row;
  int64_t steps;
};

template <typename Real>
struct RecurrentOperands {
  const Real* input;
  const Real* weights;
  const Real* vectors;
  const Real* first_states;
  std::span<const Walk> walks;
};

// The steps of all sequences together. Throws std::out_of_range if one would visit a row that does not exist.
int64_t checked_steps(const RecurrentShape& shape, std::span<const Walk> walks);

}  // namespace pirogue
