#include "kernels/cpu/plain/recurrent.h"

#include <vector>

#include "kernels/cpu/plain/dense.h"

namespace pirogue::cpu::plain {
namespace {

void step(const RecurrentShape& shape, const RecurrentOperands<double>& operands, const double* x, const double* before,
          double* after) {
  const auto [cell, gate, candidate, output, swaps_update] = shape.recurrence;
  const int64_t hidden = shape.hidden;
  const auto activate = [&](Fn fn, double a) {
    if (fn == Fn::kSigmoid && clips_sigmoid(shape.recurrence)) a = std::clamp<double>(a, kSigmoidLow, kSigmoidHigh);
    apply_formula<double>(fn, {&a, &a, &a}, &a, 1);
    return a;
  };
  std::vector<double> sums(shape.input_width());
  matmul(1, hidden, shape.input_width(), before, operands.weights, sums.data());
  const auto part = [&](int64_t index, int64_t unit) { return x[index * hidden + unit] + sums[index * hidden + unit]; };
  const auto vector = [&](int64_t index, int64_t unit) { return operands.vectors[index * hidden + unit]; };

  for (int64_t unit = 0; unit < hidden; ++unit) {
    if (cell == Cell::kPlain) {
      after[unit] = activate(candidate, part(0, unit));
    } else if (cell == Cell::kLstm) {
      const double old = before[hidden + unit];
      const double fresh = activate(gate, part(1, unit) + vector(0, unit) * old) * activate(candidate, part(0, unit)) +
                           activate(gate, part(2, unit) + vector(1, unit) * old) * old;
      after[unit] = activate(gate, part(3, unit) + vector(2, unit) * fresh) * activate(output, fresh);
      after[hidden + unit] = fresh;
    } else {
      after[unit] = activate(gate, part(1, unit));  // the reset gate, until all of it is known
    }
  }
  if (cell == Cell::kPlain || cell == Cell::kLstm) return;

  const std::vector<double> reset(after, after + hidden);
  for (int64_t unit = 0; unit < hidden; ++unit) {
    const int64_t column = 2 * hidden + unit;
    double recalled = cell == Cell::kGru ? reset[unit] * (sums[column] + vector(0, unit)) : 0;
    for (int64_t k = 0; cell == Cell::kGruResetFirst && k < hidden; ++k)
      recalled += reset[k] * before[k] * operands.weights[k * shape.input_width() + column];
    const double update = activate(gate, part(0, unit));
    const double kept = swaps_update ? 1 - update : update;
    after[unit] = kept * before[unit] + (1 - kept) * activate(candidate, x[column] + recalled);
  }
}

}  // namespace

void recurrent(const RecurrentShape& shape, const RecurrentOperands<double>& operands, double* states) {
  checked_steps(shape, operands.walks);
  std::fill_n(states, shape.rows * shape.state_width(), 0);
  for (int64_t sequence = 0; sequence < std::ssize(operands.walks); ++sequence) {
    const Walk walk = operands.walks[sequence];
    const double* before = operands.first_states + sequence * shape.state_width();
    for (int64_t time = 0; time < walk.steps; ++time) {
      const int64_t row = walk.first_row + time * shape.stride;
      double* const after = states + row * shape.state_width();
      step(shape, operands, operands.input + row * shape.input_width(), before, after);
      before = after;
    }
  }
}

}  // namespace pirogue::cpu::plain
