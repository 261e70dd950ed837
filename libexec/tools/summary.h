#pragma once

#include <string>

#include "libconvert/base/tensor.h"

namespace pirogue {

// A line with the name and type, then all the values if they are few, else their range and mean.
std::string summarize(std::string_view name, const Tensor& tensor);

}  // namespace pirogue
