#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <ostream>
#include <vector>

#include "libconvert/base/tensor.h"

namespace pirogue {

void PrintTo(const Tensor& tensor, std::ostream* out);  // NOLINT(readability-identifier-naming): GoogleTest's name

namespace test {

Tensor tensor(DType dtype, const Shape& shape, const std::vector<double>& elements);
Tensor f32(const Shape& shape, const std::vector<double>& elements);
Tensor i64(const Shape& shape, const std::vector<int64_t>& elements);
Tensor booleans(const Shape& shape, const std::vector<int64_t>& elements);
// 0, 1, 2, ... as float32.
Tensor counting(const Shape& shape);
// float32 in [-1, 1), different on each call and the same on each run.
Tensor noise(const Shape& shape);

// The same dtype and shape, and elements within that relative and absolute tolerance.
testing::Matcher<const Tensor&> near(const Tensor& expected, double tolerance = 1e-5);

// The message of the Error that `work` throws, or "no error".
std::string error_of(const std::function<void()>& work);

}  // namespace test
}  // namespace pirogue
