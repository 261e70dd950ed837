#include "libconvert/base/tensor.h"

#include <cstring>

namespace pirogue {

Tensor Tensor::clone() const {
  Tensor copy(type_);
  std::memcpy(copy.data(), data(), type_.bytes());
  return copy;
}

Tensor Tensor::converted(DType dtype) const {
  if (dtype == type_.dtype) return *this;
  return with_wide_type(type_.dtype, [&]<typename Wide>(Wide) { return of<Wide>({dtype, shape()}, elements<Wide>()); });
}

Tensor Tensor::aligned() const { return reinterpret_cast<uintptr_t>(data()) % size_of(dtype()) == 0 ? *this : clone(); }

}  // namespace pirogue
