// What the ops that address elements by index or by range share.
#pragma once

#include "libconvert/ops/call.h"

namespace pirogue::core {

// As Python's x[start:end:step] along each of the op's `axes`. The caller will squeeze those that are `dropped`.
Value slice_axes(const Call& op, Value x, const Shape& steps, const Ints& dropped);

// As int64. Running it fails, and names the index, if one is not in [0, size).
Value checked_index(Value index, Dim size);
// Counts negative indices from the end. One that is still outside stays as it was, for the error to name.
Value from_end(Value index, Dim size);

// Places in a tensor whose first `axes` axes are merged into one.
struct Places {
  int64_t axes;
  Value rows;
};

// One tensor of indices for each leading axis of `x`. They broadcast together.
Places places_at(Value x, const Values& indices);
// The last axis of `tuples` runs over the leading axes of `x`.
Places places_of_tuples(Value x, Value tuples);
// Each entry of `index` stands for its own place, moved along `axis`.
Places places_along(Value x, Value index, int64_t axis);

Value merge_leading(Value x, int64_t axes);
inline Value take(Value x, const Places& places) { return gather(merge_leading(x, places.axes), places.rows, 0); }
inline Value take_along(Value x, Value index, int64_t axis) { return take(x, places_along(x, index, axis)); }

}  // namespace pirogue::core
