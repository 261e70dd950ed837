#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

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

}  // namespace
}  // namespace pirogue::test
