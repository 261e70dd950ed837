// What the ops on sequences share. Offsets always rise from 0 to the number of rows: feeds are checked for that, and
// each op that makes new offsets must keep to it.
#pragma once

#include "libconvert/ops/call.h"

namespace pirogue::core {

// The rows of a tensor, cut into sequences. This is all core ops, so it does not stop the program.
struct Sequences {
  Value offsets;
  Dim rows;

  Dim count() const { return offsets.dim(0) - 1; }

  // With an entry for each sequence.
  Value starts() const { return slice(offsets, 0, 0, count()); }
  Value ends() const { return slice(offsets, 0, 1, count()); }
  Value lengths() const { return ends() - starts(); }

  // With an entry for each row: the sequence that it is in, and its place there.
  Value owners() const;
  Value positions() const { return iota(*offsets->graph, rows) - gather(offsets, owners(), 0); }
};

// By an operand's last level of offsets.
Sequences inner_sequences(const Call& op, std::string_view name, size_t entry = 0);
// The same, for the ops that take just one level.
Sequences flat_sequences(const Call& op, std::string_view name, size_t entry = 0);
Sequences equal_sequences(Graph& graph, Dim count, Dim length);
// The operand's levels but the last.
Lod outer_levels(const Call& op, std::string_view name);

void require_same_count(Dim sequences, Dim others);
// A tensor with one integer in each row, as a vector.
Value integer_column(const Call& op, std::string_view name);

// Call::on_host for index work: the inputs arrive flattened, and the results are int64 vectors of these sizes.
using IntLists = std::vector<std::vector<int64_t>>;
Values on_integers(const Call& op, const Values& inputs, const Shape& sizes,
                   std::function<IntLists(const IntLists&)> kernel);

// New sequences, put together on the host from rows of a tensor.
struct Selection {
  std::vector<int64_t> rows;
  std::vector<int64_t> offsets{0};

  void add_rows(int64_t first, int64_t count);
  void end_sequence() { offsets.push_back(std::ssize(rows)); }
};

// The rows of `x` that `choose` picks when it sees `inputs`. Their offsets come after the `outer` levels.
Item select_rows(const Call& op, Value x, const Values& inputs, std::function<void(const IntLists&, Selection&)> choose,
                 Lod outer = {});

}  // namespace pirogue::core
