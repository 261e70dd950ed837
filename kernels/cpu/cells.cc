#include "kernels/cpu/cells.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/cells.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pirogue::cpu::HWY_NAMESPACE {

HWY_INLINE Vec activate(Recurrence fns, Fn fn, Vec x) {
  if (fn == Fn::kSigmoid && clips_sigmoid(fns)) x = clip(x, splat(kSigmoidLow), splat(kSigmoidHigh));
  return fn == Fn::kSigmoid ? sigmoid(x) : fn == Fn::kTanh ? tanh(x) : fn == Fn::kRelu ? relu(x) : x;
}

// One vector of hidden units, in each part of a row.
struct Units {
  const CellRow& row;
  int64_t hidden;
  int64_t first;
  int64_t lanes;

  HWY_INLINE Vec of(const float* parts, int64_t part) const { return load(parts + part * hidden + first, lanes); }
  HWY_INLINE Vec sum(int64_t part) const { return of(row.x, part) + of(row.sums, part); }
  HWY_INLINE void put(Vec state, int64_t part) const { store(state, row.after + part * hidden + first, lanes); }
};

template <typename Body>
HWY_INLINE void for_units(int64_t hidden, const CellRow& row, Body body) {
  for_vectors(hidden, [&](int64_t first, int64_t lanes) PIROGUE_LAMBDA { body(Units{row, hidden, first, lanes}); });
}

void update_lstm(Recurrence fns, int64_t hidden, CellRow row) {
  const auto gate = [&](Units units, int64_t part, Vec cell) PIROGUE_LAMBDA {
    return activate(fns, fns.gate, hn::MulAdd(units.of(row.vectors, part - 1), cell, units.sum(part)));
  };
  // In two passes, since the second waits for the first, and short chains overlap better.
  for_units(hidden, row, [&](Units units) PIROGUE_LAMBDA {
    const Vec old = units.of(row.before, 1);
    units.put(hn::MulAdd(gate(units, 1, old), activate(fns, fns.candidate, units.sum(0)), gate(units, 2, old) * old),
              1);
  });
  for_units(hidden, row, [&](Units units) PIROGUE_LAMBDA {
    const Vec cell = units.of(row.after, 1);
    units.put(gate(units, 3, cell) * activate(fns, fns.output, cell), 0);
  });
}

void update_gru(Recurrence fns, int64_t hidden, CellRow row) {
  for_units(hidden, row, [&](Units units) PIROGUE_LAMBDA {
    Vec recalled = units.of(row.sums, 2);
    if (fns.cell == Cell::kGru)
      recalled = activate(fns, fns.gate, units.sum(1)) * (recalled + units.of(row.vectors, 0));
    const Vec fresh = activate(fns, fns.candidate, units.of(row.x, 2) + recalled);
    const Vec old = units.of(row.before, 0);
    const Vec update = activate(fns, fns.gate, units.sum(0));
    const Vec rest = splat(1) - update;
    units.put(fns.swaps_update ? hn::MulAdd(update, fresh, rest * old) : hn::MulAdd(update, old, rest * fresh), 0);
  });
}

void reset_state(const RecurrentShape& shape, const CellRow& row) {
  for_units(shape.hidden, row, [&](Units units) PIROGUE_LAMBDA {
    units.put(activate(shape.recurrence, shape.recurrence.gate, units.sum(1)) * units.of(row.before, 0), 0);
  });
}

void update_state(const RecurrentShape& shape, const CellRow& row) {
  const Recurrence fns = shape.recurrence;
  if (fns.cell == Cell::kLstm) return update_lstm(fns, shape.hidden, row);
  if (fns.cell != Cell::kPlain) return update_gru(fns, shape.hidden, row);
  for_units(shape.hidden, row,
            [&](Units units) PIROGUE_LAMBDA { units.put(activate(fns, fns.candidate, units.sum(0)), 0); });
}

}  // namespace pirogue::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pirogue::cpu {

bool has_tuned_cell(const Recurrence& recurrence) {
  return std::ranges::all_of(std::array{recurrence.gate, recurrence.candidate, recurrence.output}, [](Fn fn) {
    return fn == Fn::kSigmoid || fn == Fn::kTanh || fn == Fn::kRelu || fn == Fn::kIdentity;
  });
}

void reset_state(const RecurrentShape& shape, const CellRow& row) { PIROGUE_DISPATCH(reset_state)(shape, row); }
void update_state(const RecurrentShape& shape, const CellRow& row) { PIROGUE_DISPATCH(update_state)(shape, row); }

}  // namespace pirogue::cpu
#endif
