// A complex number is stored as a pair of floats, the real part first.
#pragma once

#include "libconvert/base/tensor.h"

namespace pirogue {

// A real dtype is its own.
constexpr DType part_dtype(DType dtype) {
  return dtype == DType::kComplex64 ? DType::kFloat32 : dtype == DType::kComplex128 ? DType::kFloat64 : dtype;
}

// Of a complex type: its floats, with a last axis of 2.
inline TensorType pairs_type(TensorType type) {
  type.dtype = part_dtype(type.dtype);
  type.shape.emplace_back(2);
  return type;
}

// A real tensor stays as it is.
inline Tensor as_real(const Tensor& tensor) {
  return is_complex(tensor.dtype()) ? Tensor(pairs_type(tensor.type()), tensor.storage()) : tensor;
}

}  // namespace pirogue
