#include "tests/support/tensors.h"

#include <numeric>
#include <random>

#include "libexec/tools/compare.h"
#include "libexec/tools/summary.h"

namespace pirogue {

void PrintTo(const Tensor& tensor, std::ostream* out) { *out << summarize("tensor", tensor); }

namespace test {
namespace {

MATCHER_P2(IsNear, expected, tolerance, "is near " + testing::PrintToString(expected)) {
  const std::vector<std::string> lines = differences({{"it", arg}}, {{"it", expected}}, {tolerance, tolerance});
  for (const std::string& line : lines) *result_listener << line;
  return lines.empty();
}

}  // namespace

Tensor tensor(DType dtype, const Shape& shape, const std::vector<double>& elements) {
  return Tensor::of<double>({dtype, shape}, elements);
}

Tensor f32(const Shape& shape, const std::vector<double>& elements) { return tensor(DType::kFloat32, shape, elements); }

Tensor i64(const Shape& shape, const std::vector<int64_t>& elements) {
  return Tensor::of<int64_t>({DType::kInt64, shape}, elements);
}

Tensor booleans(const Shape& shape, const std::vector<int64_t>& elements) {
  return i64(shape, elements).converted(DType::kBool);
}

Tensor counting(const Shape& shape) {
  std::vector<double> elements(element_count(shape).value());
  std::iota(elements.begin(), elements.end(), 0);
  return f32(shape, elements);
}

Tensor noise(const Shape& shape) {
  static std::mt19937 generator;
  Tensor result({DType::kFloat32, shape});
  std::generate_n(reinterpret_cast<float*>(result.data()), result.count(),
                  [] { return static_cast<float>(generator() >> 8) * 0x1p-23F - 1; });
  return result;
}

testing::Matcher<const Tensor&> near(const Tensor& expected, double tolerance) { return IsNear(expected, tolerance); }

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace test
}  // namespace pirogue
