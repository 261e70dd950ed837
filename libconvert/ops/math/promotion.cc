#include "libconvert/ops/math/promotion.h"

namespace pirogue::core {

// Paddle's Python side inserts casts, but leaves them out between two floats, and for a 0-d or complex operand.
DType promoted_dtype(const TensorType& x, const TensorType& y) {
  const DType wider = std::max(x.dtype, y.dtype);
  if (x.dtype == y.dtype) return wider;
  if (is_complex(x.dtype) != is_complex(y.dtype))
    return std::min(x.dtype, y.dtype) == DType::kFloat64 ? DType::kComplex128 : wider;
  if (is_float(x.dtype) == is_float(y.dtype) && (x.rank() == 0) != (y.rank() == 0))
    return x.rank() == 0 ? y.dtype : x.dtype;
  return is_float(x.dtype) && is_float(y.dtype) ? std::max(wider, DType::kFloat32) : wider;
}

std::pair<Value, Value> promoted(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  const DType dtype = promoted_dtype(x.type(), y.type());
  return {cast(x, dtype), cast(y, dtype)};
}

}  // namespace pirogue::core
