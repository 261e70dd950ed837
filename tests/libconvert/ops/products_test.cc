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

}  // namespace
}  // namespace pirogue::test
