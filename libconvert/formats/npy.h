#pragma once

#include <string>
#include <string_view>

#include "libconvert/base/tensor.h"

namespace pirogue {

// Reads a .npy file of any version, order and byte order. The tensor shares `owner`, which holds the bytes, if it can
// use them as they are.
Tensor parse_npy(std::string_view bytes, const Storage& owner);

// What precedes the elements.
std::string npy_header(const TensorType& type);

}  // namespace pirogue
