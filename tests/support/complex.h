#pragma once

#include <complex>

#include "libconvert/base/pairs.h"
#include "tests/support/tensors.h"

namespace pirogue::test {

using Complexes = std::vector<std::complex<double>>;

inline Tensor complexes(const Shape& shape, const Complexes& elements, DType dtype = DType::kComplex128) {
  const TensorType type{dtype, shape};
  const std::span parts(reinterpret_cast<const double*>(elements.data()), 2 * elements.size());
  return {type, Tensor::of<double>(pairs_type(type), parts).storage()};
}

inline Tensor c64(const Shape& shape, const Complexes& elements) {
  return complexes(shape, elements, DType::kComplex64);
}

}  // namespace pirogue::test
