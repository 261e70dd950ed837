#pragma once

#include <optional>

#include "libconvert/core/graph.h"

namespace pirogue {

// Where a value's elements lie: within the dense elements of `base`, which may be the value itself. Transposes, slices,
// broadcasts and most reshapes only change this description.
struct Access {
  core::Value value;
  core::Value base;
  int64_t offset = 0;
  Ints strides;  // 0 along any axis of size 1

  static Access dense(core::Value value);
  bool is_dense() const;
  int64_t stride(int64_t axis) const { return strides[checked_axis(axis, value.rank())]; }
  // Whether neighbours along the axis are neighbours in memory.
  bool runs_along(int64_t axis) const { return stride(axis) == 1 || value.dim(axis).value() <= 1; }
};

bool is_view(core::Value value);

// How a view is read, given how its operand is. Nothing for a reshape that strides cannot express.
std::optional<Access> view_of(core::Value view, const Access& operand);

}  // namespace pirogue
