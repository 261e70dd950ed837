// For ops whose results, or whose errors, depend on the values in a tensor. Each of these stops the compiled program.
#pragma once

#include <string>

#include "libconvert/ops/call.h"

namespace pirogue::core {

// A row of int64 coordinates for each entry that is not 0, in row-major order.
Value nonzero_coordinates(const Call& op, Value x);

// Running it fails, and names the value, if an entry is NaN or outside [low, high].
void require_within(const Call& op, Value x, double low, double high, std::string what);

inline Value flattened(Value x) { return reshape(x, {x.count()}); }
inline Tensor vector_of(const std::vector<int64_t>& elements) {
  return Tensor::of<int64_t>({DType::kInt64, {std::ssize(elements)}}, elements);
}

}  // namespace pirogue::core
