// Ops that decode or score sequences take them in two forms: rows with offsets, or [count, room, ...] with lengths.
#pragma once

#include "libconvert/ops/call.h"

namespace pirogue::core {

// Either form, as rows.
struct SequenceBatch {
  Value rows;    // [rows, width]
  Value bounds;  // the lengths if it is padded, or else the offsets
  Dim count;
  bool is_padded;

  // The operand is padded if it comes with the operand `lengths`. If `time_first`, it is then [room, count, ...].
  static SequenceBatch of(const Call& op, std::string_view operand, std::string_view lengths, bool time_first = false);
  // The same, for one integer a step, as int64.
  static SequenceBatch of_tokens(const Call& op, std::string_view operand, std::string_view lengths);
};

struct RowRange {
  int64_t first;
  int64_t length;
};

// On the host: where each sequence of a batch lies. All of them lie within `rows`.
std::vector<RowRange> row_ranges(const Tensor& rows, const Tensor& bounds, bool is_padded);

// The part of `tokens` in a range, each of which must be in [0, limit).
std::span<const int64_t> checked_labels(const Tensor& tokens, RowRange range, int64_t limit);

template <typename Element>
Element* elements_at(const Tensor& tensor, int64_t first = 0) {
  return reinterpret_cast<Element*>(tensor.data()) + first;
}

// log(exp(a) + exp(b)).
double log_add(double a, double b);

}  // namespace pirogue::core
