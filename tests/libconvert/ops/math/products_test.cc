#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::HasSubstr;

TEST(Products, MatmulTransposesBroadcastsAndTakesVectors) {
  EXPECT_THAT(run_op("matmul", {{"x", counting({2, 1, 2})}, {"y", counting({3, 2})}}, {{"transpose_y", true}})[0],
              near(f32({2, 1, 3}, {1, 3, 5, 3, 13, 23})));
  EXPECT_THAT(run_op("matmul", {{"x", i64({2}, {2, 3})}, {"y", i64({2}, {4, 5})}})[0], near(i64({}, {23})));
}

TEST(Products, LegacyMulFlattensAndMatmulScales) {
  EXPECT_THAT(run_legacy_op("mul", {{"X", counting({1, 2, 2})}, {"Y", counting({4, 1})}})[0], near(f32({1, 1}, {14})));
  EXPECT_THAT(run_legacy_op("matmul", {{"X", counting({1, 2})}, {"Y", counting({2, 1})}}, {{"alpha", 3.0}})[0],
              near(f32({1, 1}, {3})));
}

TEST(Products, OfVectors) {
  const NamedTensors operands{{"x", f32({1, 3}, {1, 2, 3})}, {"y", f32({1, 3}, {4, 5, 6})}};
  EXPECT_THAT(run_op("dot", operands)[0], near(f32({1}, {32})));
  EXPECT_THAT(run_op("cross", operands)[0], near(f32({1, 3}, {-3, 6, -3})));
  EXPECT_THAT(run_op("mv", {{"x", counting({2, 2})}, {"vec", f32({2}, {1, 2})}})[0], near(f32({2}, {2, 8})));
}

TEST(Products, WithSomethingAdded) {
  const Tensor bias = f32({2}, {-9, 1});
  EXPECT_THAT(run_op("addmm", {{"input", bias}, {"x", counting({1, 2})}, {"y", counting({2, 2})}},
                     {{"alpha", 2.0}, {"beta", 3.0}})[0],
              near(f32({1, 2}, {-23, 9})));
  EXPECT_THAT(run_op("fc", {{"input", counting({1, 2, 1})}, {"w", counting({2, 2})}, {"bias", bias}},
                     {{"activation_type", "relu"}})[0],
              near(f32({1, 2}, {0, 4})));
}

TEST(Products, HeadsSplitWhicheverAxisFits) {
  const Tensor x = f32({1, 2}, {2, 3});
  EXPECT_THAT(run_legacy_op("matmul", {{"X", x}, {"Y", counting({2, 2})}}, {{"head_number", 2}})[0],
              near(f32({1, 4}, {0, 2, 6, 9})));
  EXPECT_THAT(run_legacy_op("matmul", {{"X", x}, {"Y", counting({1, 4})}}, {{"head_number", 2}})[0],
              near(f32({1, 4}, {0, 2, 6, 9})));
}

TEST(Products, OfSeveralFactors) {
  const Tensor v = f32({2}, {1, 2});
  const Tensor m = counting({2, 2});
  EXPECT_THAT(run_op("multi_dot", {{"x", m}, {"x", m}, {"x", v}})[0], near(f32({2}, {8, 28})));
  EXPECT_THAT(error_of([&] { run_op("multi_dot", {{"x", m}, {"x", v}, {"x", v}}); }), HasSubstr("factor 1"));
  EXPECT_THAT(run_op("kron", {{"x", v}, {"y", m}})[0], near(f32({2, 4}, {0, 1, 0, 2, 2, 3, 4, 6})));
  EXPECT_THAT(run_op("linear_v2", {{"input", v}, {"weight", m}, {"bias", v}}, {{"transpose_weight", true}})[0],
              near(f32({2}, {3, 10})));
  EXPECT_THAT(
      run_op("bilinear", {{"x", f32({1, 2}, {1, 2})}, {"y", f32({1, 1}, {3})}, {"weight", counting({2, 2, 1})}})[0],
      near(f32({1, 2}, {6, 24})));
  EXPECT_THAT(run_legacy_op("fsp", {{"X", counting({1, 2, 1, 2})}, {"Y", f32({1, 1, 1, 2}, {1, 2})}})[0],
              near(f32({1, 2, 1}, {1, 4})));
}

TEST(Products, SpectralNormFindsTheLargestSingularValue) {
  const NamedTensors operands{{"weight", f32({2, 2}, {4, 0, 0, 1})}, {"u", f32({2}, {1, 1})}, {"v", f32({2}, {1, 1})}};
  EXPECT_THAT(run_op("spectral_norm", operands, {{"power_iters", 0}})[0], near(f32({2, 2}, {0.8, 0, 0, 0.2})));
  EXPECT_THAT(run_op("spectral_norm", operands, {{"power_iters", 5}})[0], near(f32({2, 2}, {1, 0, 0, 0.25})));
}

}  // namespace
}  // namespace pirogue::test
