#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

constexpr int64_t kDraws = 20000;

Tensor all(double value, const Shape& shape = {kDraws}) { return f32(shape, std::vector<double>(kDraws, value)); }

Tensor mean_and_variance(const Tensor& draws) {
  double mean = 0;
  double square = 0;
  for (const double draw : draws.elements<double>()) {
    mean += draw / kDraws;
    square += draw * draw / kDraws;
  }
  return f32({2}, {mean, square - mean * mean});
}

TEST(Distributions, DrawsHaveTheirMoments) {
  const auto has = [](double mean, double variance) {
    return testing::ResultOf(mean_and_variance, near(f32({2}, {mean, variance}), 0.03));
  };
  for (const double value : {0.0, 0.5, 40.0}) {
    EXPECT_THAT(run_op("poisson", {{"x", all(value)}})[0], has(value, value));
    EXPECT_THAT(run_op("standard_gamma", {{"x", all(value)}})[0], has(value, value));
  }
  for (const double p : {0.0, 0.02, 0.7, 1.0})
    EXPECT_THAT(run_op("binomial", {{"count", all(100)}, {"prob", all(p)}})[0], has(100 * p, 100 * p * (1 - p)));
  EXPECT_THAT(run_op("dirichlet", {{"alpha", all(1e-6, {kDraws / 2, 2})}})[0], has(0.5, 0.25));
}

TEST(Distributions, BadParametersAreNamed) {
  EXPECT_THAT(error_of([] { run_op("poisson", {{"x", all(-1)}}); }), testing::HasSubstr("a rate cannot be -1"));
  EXPECT_THAT(error_of([] { run_op("binomial", {{"count", all(1)}, {"prob", all(2)}}); }),
              testing::HasSubstr("a probability cannot be 2"));
}

}  // namespace
}  // namespace pirogue::test
