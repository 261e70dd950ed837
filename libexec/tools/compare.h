#pragma once

#include <string>
#include <vector>

#include "libconvert/base/tensor.h"

namespace pirogue {

// A float passes if |got - want| <= absolute + relative * |want|, or both are NaN. Integers must be equal.
struct Tolerance {
  double relative = 1e-4;
  double absolute = 1e-5;
};

// A line for each expected tensor that is missing or differs; none if all is well. A single unnamed one stands for a
// single output.
std::vector<std::string> differences(const NamedTensors& got, const NamedTensors& expected, Tolerance tolerance);

}  // namespace pirogue
