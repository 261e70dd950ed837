#include "libconvert/ops/promotion.h"

namespace pirogue::core {

// Paddle's Python side inserts casts, but leaves them out between two floats, and for a 0-d or complex operand.
std::pair<Value, Value> promoted(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  if (x.dtype() == y.dtype()) return {x, y};
  DType dtype = std::max(x.dtype(), y.dtype());
  if (is_complex(x.dtype()) != is_complex(y.dtype())) {
    if (std::min(x.dtype(), y.dtype()) == DType::kFloat64) dtype = DType::kComplex128;
  } else if (is_float(x.dtype()) == is_float(y.dtype()) && (x.rank() == 0) != (y.rank() == 0)) {
    dtype = x.rank() == 0 ? y.dtype() : x.dtype();
  } else if (is_float(x.dtype()) && is_float(y.dtype())) {
    dtype = std::max(dtype, DType::kFloat32);
  }
  return {cast(x, dtype), cast(y, dtype)};
}

}  // namespace pirogue::core
