// Tensors as people type them: a number, or nested lists such as [[1, 2], [3, 4]].
#pragma once

#include <string_view>

#include "libconvert/base/tensor.h"

namespace pirogue {

// Whether it is meant as such, and not as a file's name.
bool is_tensor_text(std::string_view text);

// Throws if an integer dtype cannot hold the numbers exactly.
Tensor parse_tensor_text(std::string_view text, DType dtype);

}  // namespace pirogue
