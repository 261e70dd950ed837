#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int64_t kDraws = 20000;
const Ints kShape{100, kDraws / 100};

// Draws are the same on each run, so the margins of five standard errors cannot fail by chance.
void expect_moments(const Tensor& draws, double mean, double deviation) {
  double sum = 0;
  double squares = 0;
  for (const double draw : draws.elements<double>()) {
    sum += draw;
    squares += (draw - mean) * (draw - mean);
  }
  ASSERT_EQ(draws.count(), kDraws);
  EXPECT_NEAR(sum / kDraws, mean, 0.035 * deviation);
  EXPECT_NEAR(std::sqrt(squares / kDraws), deviation, 0.05 * deviation);
}

Tensor filled(double value) { return f32(shape_of(kShape), std::vector(kDraws, value)); }

TEST(Random, DistributionsHaveTheirMoments) {
  expect_moments(run_op("uniform", {}, {{"shape", kShape}, {"min", 2.0}, {"max", 5.0}})[0], 3.5, 0.866);
  expect_moments(run_op("gaussian", {}, {{"shape", kShape}, {"mean", 1.0}, {"std", 3.0}})[0], 1, 3);
  expect_moments(run_legacy_op("truncated_gaussian_random", {}, {{"shape", kShape}, {"mean", 9.0}, {"std", 2.0}})[0], 9,
                 1.759);
  expect_moments(run_op("bernoulli", {{"x", filled(0.2)}})[0], 0.2, 0.4);
  expect_moments(run_op("exponential_", {{"x", filled(0)}}, {{"lam", 4.0}})[0], 0.25, 0.25);
  expect_moments(
      run_legacy_op("gaussian_random_batch_size_like", {{"Input", counting({100})}}, {{"shape", Ints{-1, 200}}})[0], 0,
      1);
  EXPECT_THAT(error_of([] { run_op("bernoulli", {{"x", f32({1}, {1.5})}}); }), HasSubstr("cannot be 1.5"));
  EXPECT_THAT(error_of([] { run_op("gaussian", {}, {{"shape", Ints{-2, -2}}}); }), HasSubstr("cannot be [-2, -2]"));
}

TEST(Random, RoundingNeverReachesTheUpperBound) {
  EXPECT_THAT(run_op("uniform", {}, {{"shape", kShape}, {"dtype", DType::kBfloat16}})[0].elements<double>(),
              testing::Each(testing::Lt(1)));
}

TEST(Random, IntegersMayHaveASeed) {
  for (const int seed : {0, 7}) {
    expect_moments(run_legacy_op("randint", {}, {{"shape", kShape}, {"low", -2}, {"high", 1}, {"seed", seed}})[0], -1,
                   0.816);
    EXPECT_THAT(run_legacy_op("randperm", {}, {{"n", 4}, {"seed", seed}})[0].elements<int64_t>(),
                testing::UnorderedElementsAre(0, 1, 2, 3));
  }
}

TEST(Random, OnlyAnOpWithoutASeedFollowsThatOfTheRun) {
  for (const int seed : {0, 7}) {
    TestProgram program;
    program.output(program.op("gaussian", {program.ints({4})}, {{"seed", seed}}));
    EXPECT_EQ(program.run({.seed = 1})[0].bytes() == program.run({.seed = 2})[0].bytes(), seed != 0);
  }
}

TEST(Random, UniformMayFillADiagonal) {
  EXPECT_THAT(run_legacy_op("uniform_random", {},
                            {{"shape", Ints{2, 2}}, {"min", 0.0}, {"max", 0.0}, {"diag_num", 2}, {"diag_step", 2}}),
              ElementsAre(near(f32({2, 2}, {1, 0, 0, 1}))));
}

TEST(Random, DropoutScalesWhatItKeeps) {
  expect_moments(run_op("dropout", {{"x", filled(1)}}, {{"p", 0.2}, {"mode", "upscale_in_train"}})[0], 1, 0.5);
  expect_moments(run_op("dropout", {{"x", filled(1)}}, {{"p", 0.2}})[1], 0.8, 0.4);
  EXPECT_THAT(error_of([] { run_op("dropout", {{"x", counting({2})}}, {{"p", 2.0}}); }), HasSubstr("cannot be 2"));
  const std::vector<Tensor> rows =
      run_legacy_op("dropout_nd", {{"X", filled(1)}}, {{"axis", Ints{0}}}, {"Out", "Mask"});
  ASSERT_EQ(rows[1].shape(), Shape({100, 1}));
  for (int64_t row = 0; row < 100; row += 9)
    EXPECT_EQ(rows[0].elements<double>()[row * 201], rows[1].elements<double>()[row]);
}

TEST(Random, RreluDrawsItsSlopesOnlyInTraining) {
  expect_moments(run_op("rrelu", {{"x", filled(-1)}}, {{"lower", 0.25}, {"upper", 0.75}})[0], -0.5, 0.1443);
  EXPECT_THAT(run_op("rrelu", {{"x", f32({2}, {-1, 3})}}, {{"lower", 0.25}, {"upper", 0.75}, {"is_test", true}})[0],
              near(f32({2}, {-0.5, 3})));
}

TEST(Random, MultinomialSkipsCategoriesWithoutWeight) {
  const NamedTensors x{{"x", f32({4}, {0, 3, 0, 1})}};
  expect_moments(run_op("multinomial", x, {{"num_samples", kDraws}, {"replacement", true}})[0], 1.5, 0.866);
  EXPECT_THAT(run_op("multinomial", x, {{"num_samples", 2}})[0].elements<int64_t>(),
              testing::UnorderedElementsAre(1, 3));
  EXPECT_THAT(error_of([&] { run_op("multinomial", x, {{"num_samples", 3}}); }), HasSubstr("cannot be 2"));
}

Tensor rows_of(const std::vector<double>& row) {
  std::vector<double> elements;
  for (int64_t i = 0; i < kDraws; ++i) elements.insert(elements.end(), row.begin(), row.end());
  return f32({kDraws, std::ssize(row)}, elements);
}

TEST(Random, TopPCutsOrKeepsTheLastCategory) {
  NamedTensors operands{{"x", rows_of({0.3, 0.6, 0.1})}, {"ps", rows_of({0.75})}};
  expect_moments(run_op("top_p_sampling", operands)[1], 0.8, 0.4);
  expect_moments(run_op("top_p_sampling", operands, {{"mode", "non-truncated"}})[1], 2. / 3, 0.471);
  operands.emplace_back("threshold", rows_of({0.4}));
  expect_moments(run_op("top_p_sampling", operands)[1], 1, 0);
}

TEST(Random, HardGumbelSoftmaxSamplesTheSoftmax) {
  const std::vector<double> hot =
      run_op("gumbel_softmax", {{"x", rows_of({0, std::log(4)})}}, {{"hard", true}})[0].elements<double>();
  std::vector<double> firsts;
  for (int64_t row = 0; row < kDraws; ++row) firsts.push_back(hot[2 * row]);
  expect_moments(f32({kDraws}, firsts), 0.2, 0.4);
}

}  // namespace
}  // namespace pirogue::test
