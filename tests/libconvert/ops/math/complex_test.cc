#include "tests/support/complex.h"

#include "libexec/tools/summary.h"
#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::HasSubstr;
using Number = std::complex<double>;

TEST(Complex, PartsComeApartAndJoin) {
  const Tensor z = c64({2}, {{1, 2}, {-3, 0}});
  EXPECT_THAT(run_op("real", {{"x", z}})[0], near(f32({2}, {1, -3})));
  EXPECT_THAT(run_op("imag", {{"x", z}})[0], near(f32({2}, {2, 0})));
  EXPECT_THAT(run_op("conj", {{"x", z}})[0], near(c64({2}, {{1, -2}, -3})));
  EXPECT_THAT(run_op("angle", {{"x", z}})[0], near(f32({2}, {1.107149, 3.141593})));
  EXPECT_THAT(run_op("angle", {{"x", f32({3}, {-1, -0.0, NAN})}})[0], near(f32({3}, {3.141593, 0, 0})));
  EXPECT_THAT(run_op("as_real", {{"x", z}})[0], near(f32({2, 2}, {1, 2, -3, 0})));
  EXPECT_THAT(run_op("as_complex", {{"x", f32({2}, {1, 2})}})[0], near(c64({}, {{1, 2}})));
  EXPECT_THAT(run_op("complex", {{"real", f32({2}, {1, 2})}, {"imag", f32({}, {5})}})[0],
              near(c64({2}, {{1, 5}, {2, 5}})));
  EXPECT_THAT(error_of([] { run_op("as_complex", {{"x", counting({3})}}); }), HasSubstr("does not hold pairs"));
}

TEST(Complex, CastsAndPromotion) {
  const Tensor z = c64({3}, {{1, 2}, {0, 3}, 0});
  EXPECT_THAT(run_op("cast", {{"x", z}}, {{"dtype", DType::kInt64}})[0], near(i64({3}, {1, 0, 0})));
  EXPECT_THAT(run_op("cast", {{"x", z}}, {{"dtype", DType::kBool}})[0], near(booleans({3}, {1, 1, 0})));
  EXPECT_THAT(run_op("add", {{"x", z}, {"y", tensor(DType::kFloat64, {}, {1})}})[0],
              near(complexes({3}, {{2, 2}, {1, 3}, 1})));
  EXPECT_THAT(run_op("add", {{"x", i64({1}, {1})}, {"y", c64({}, {{0, 1}})}})[0], near(c64({1}, {{1, 1}})));
  const ir::Attribute::List values{ir::Attribute::List{1.0, 2.0}, 3.0};
  EXPECT_THAT(run_op("assign_value", {}, {{"shape", Ints{2}}, {"dtype", DType::kComplex64}, {"values", values}})[0],
              near(c64({2}, {{1, 2}, 3})));
}

TEST(Complex, ArithmeticDoesNotOverflowOnTheWay) {
  const Tensor x = c64({2}, {{1, 2}, {3e30, 4e30}});
  EXPECT_THAT(run_op("divide", {{"x", x}, {"y", c64({2}, {{1, -1}, {0, 1e30}})}})[0],
              near(c64({2}, {{-0.5, 1.5}, {4, -3}})));
  EXPECT_THAT(run_op("abs", {{"x", x}})[0], near(f32({2}, {2.236068, 5e30})));
  EXPECT_THAT(run_op("pow", {{"x", c64({2}, {-4, 0})}}, {{"y", 0.5}})[0], near(c64({2}, {{0, 2}, 0})));
  EXPECT_THAT(run_op("sign", {{"x", c64({2}, {{3, 4}, 0})}})[0], near(c64({2}, {{0.6, 0.8}, 0})));
  const NamedTensors odd{{"x", c64({3}, {{INFINITY, NAN}, {1, NAN}, {3e38, 3e38}})}};
  EXPECT_THAT(run_op("isinf", odd)[0], near(booleans({3}, {1, 0, 0})));
  EXPECT_THAT(run_op("isnan", odd)[0], near(booleans({3}, {1, 1, 0})));
  EXPECT_THAT(run_op("isfinite", odd)[0], near(booleans({3}, {0, 0, 1})));
  EXPECT_THAT(error_of([&] { run_op("maximum", {{"x", x}, {"y", x}}); }), HasSubstr("'maximum' on complex64"));
}

TEST(Complex, ReductionsProductsAndMoves) {
  const Tensor x = complexes({3, 2}, {{0, 1}, 2, {1, 1}, 0, {2, -1}, {0, 3}});
  EXPECT_THAT(run_op("mean", {{"x", x}}, {{"axis", Ints{-1}}})[0],
              near(complexes({3}, {{1, 0.5}, {0.5, 0.5}, {1, 1}})));
  EXPECT_THAT(run_op("prod", {{"x", x}}, {{"axis", Ints{0}}})[0], near(complexes({2}, {{-1, 3}, 0})));
  EXPECT_THAT(run_op("prod", {{"x", complexes({0}, {})}}, {{"axis", Ints{0}}})[0], near(complexes({}, {1})));
  EXPECT_THAT(run_op("cumprod", {{"x", x}}, {{"dim", 0}})[0],
              near(complexes({3, 2}, {{0, 1}, 2, {-1, 1}, 0, {-1, 3}, 0})));
  EXPECT_THAT(run_op("cumsum", {{"x", x}}, {{"axis", 0}})[0],
              near(complexes({3, 2}, {{0, 1}, 2, {1, 2}, 2, {3, 1}, {2, 3}})));
  EXPECT_THAT(run_op("matmul", {{"x", x}, {"y", complexes({2}, {{0, 1}, 1})}})[0],
              near(complexes({3}, {1, {-1, 1}, {1, 5}})));
  EXPECT_THAT(run_op("transpose", {{"x", x}}, {{"perm", Ints{1, 0}}})[0],
              near(complexes({2, 3}, {{0, 1}, {1, 1}, {2, -1}, 2, 0, {0, 3}})));
  EXPECT_THAT(run_op("index_select", {{"x", x}, {"index", i64({1}, {2})}})[0],
              near(complexes({1, 2}, {{2, -1}, {0, 3}})));
}

// On both sides of every branch cut, and near the branch points.
TEST(Complex, FunctionsAgreeWithTheStandardLibrary) {
  const std::vector<double> parts{-40, -2, -1.0001, -0.5, -1e-9, -0.0, 0.0, 1e-9, 0.9999, 3, 600};
  Complexes points;
  for (const double re : parts) {
    for (const double im : parts) points.emplace_back(re, im);
  }
  using Reference = Number (*)(const Number&);
  const std::pair<const char*, Reference> functions[] = {
      {"sqrt", [](const Number& z) { return std::sqrt(z); }},
      {"exp", [](const Number& z) { return std::exp(z); }},
      {"log", [](const Number& z) { return std::log(z); }},
      {"log10", [](const Number& z) { return std::log10(z); }},
      {"sin", [](const Number& z) { return std::sin(z); }},
      {"cos", [](const Number& z) { return std::cos(z); }},
      {"tan", [](const Number& z) { return std::tan(z); }},
      {"sinh", [](const Number& z) { return std::sinh(z); }},
      {"cosh", [](const Number& z) { return std::cosh(z); }},
      {"tanh", [](const Number& z) { return std::tanh(z); }},
      {"asin", [](const Number& z) { return std::asin(z); }},
      {"acos", [](const Number& z) { return std::acos(z); }},
      {"atan", [](const Number& z) { return std::atan(z); }},
      {"asinh", [](const Number& z) { return std::asinh(z); }},
      {"acosh", [](const Number& z) { return std::acosh(z); }},
      {"atanh", [](const Number& z) { return std::atanh(z); }},
      {"expm1", [](const Number& z) { return std::exp(z) - 1.0; }},
      {"log1p", [](const Number& z) { return std::log(z + 1.0); }},
      {"sigmoid", [](const Number& z) { return 1.0 / (std::exp(-z) + 1.0); }}};
  const Shape shape{std::ssize(points)};
  for (const auto& [name, reference] : functions) {
    Complexes expected;
    for (const Number& point : points) expected.push_back(reference(point));
    EXPECT_THAT(run_op(name, {{"x", complexes(shape, points)}})[0], near(complexes(shape, expected), 1e-13)) << name;
  }
}

TEST(Complex, ActivationsGoByTheRealPart) {
  const NamedTensors x{{"x", c64({3}, {{-1, -4}, {25, 4}, {-4, 1}})}};
  EXPECT_THAT(run_op("hardswish", x)[0], near(c64({3}, {{-3, -0.666667}, {25, 4}, 0})));
  EXPECT_THAT(run_op("softplus", x)[0], near(c64({3}, {{-0.21201, 0.351346}, {25, 4}, {0.009964, 0.01526}})));
  EXPECT_THAT(run_op("logsigmoid", x)[0], near(c64({3}, {{-0.78799, -4.351346}, 0, {-4.009964, 0.98474}})));
  EXPECT_THAT(run_op("logsigmoid", x, {}, ir::Semantics::kFrom31)[0],
              near(c64({3}, {{-0.78799, 1.931839}, 0, {-4.009964, 0.98474}})));
}

TEST(Complex, ValuesAreSummarized) {
  EXPECT_THAT(summarize("z", c64({2}, {{1, -2}, {0, 0.5}})), testing::EndsWith("[1-2j, 0+0.5j]"));
  EXPECT_THAT(summarize("z", c64({20}, Complexes(20, {1, 2}))),
              testing::EndsWith("real: min 1, max 1, mean 1; imaginary: min 2, max 2, mean 2"));
}

}  // namespace
}  // namespace pirogue::test
