// What a recurrent layer does at each step, given x (its input, already multiplied and with its bias), the state h
// (and c), the weights W and the cell's own vectors v.
#pragma once

#include "kernels/common/elementwise.h"

namespace pirogue {

enum class Cell : uint8_t {
  // h = candidate(x + hW).
  kPlain,
  // x + hW holds the parts (z, i, f, o), and v the peepholes of (i, f, o).
  // c = gate(i + v0 c) candidate(z) + gate(f + v1 c) c;  h = gate(o + v2 c) output(c).
  kLstm,
  // x and hW hold the parts (u, r, n), and v one bias. With u = gate(xu + hWu) and r = gate(xr + hWr):
  // h = u h + (1 - u) candidate(xn + r (hWn + v0)).
  kGru,
  // The same but for the candidate, which is candidate(xn + (r h) Wn). It has no v.
  kGruResetFirst,
};

constexpr std::string_view name_of(Cell cell) {
  return std::array{"plain", "lstm", "gru", "gru_reset_first"}[static_cast<size_t>(cell)];
}

// How many times the hidden size the rows of x, of the state and of v are.
constexpr int64_t gate_count(Cell cell) { return cell == Cell::kPlain ? 1 : cell == Cell::kLstm ? 4 : 3; }
constexpr int64_t state_count(Cell cell) { return cell == Cell::kLstm ? 2 : 1; }
constexpr int64_t vector_count(Cell cell) { return cell == Cell::kLstm ? 3 : cell == Cell::kGru ? 1 : 0; }

struct Recurrence {
  Cell cell;
  Fn gate = Fn::kSigmoid;
  Fn candidate = Fn::kTanh;
  Fn output = Fn::kTanh;
  bool swaps_update = false;  // a GRU that takes 1 - u for u
};

}  // namespace pirogue
