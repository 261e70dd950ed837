#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Activations, GiveTheirDefinedValues) {
  const NamedTensors x{{"x", f32({4}, {-4, -1, 1, 7})}};
  EXPECT_THAT(run_op("relu6", x)[0], near(f32({4}, {0, 0, 1, 6})));
  EXPECT_THAT(run_op("hardswish", x)[0], near(f32({4}, {0, -1.0 / 3, 2.0 / 3, 7})));
  EXPECT_THAT(run_op("hardsigmoid", x)[0], near(f32({4}, {0, 0.3, 0.7, 1})));
  EXPECT_THAT(run_op("gelu", x)[0], near(f32({4}, {-0.000126685, -0.158655, 0.841345, 7})));
  EXPECT_THAT(run_op("swish", x)[0], near(f32({4}, {-0.0719448, -0.268941, 0.731059, 6.993623})));
  EXPECT_THAT(run_op("elu", x)[0], near(f32({4}, {-0.981684, -0.632121, 1, 7})));
  EXPECT_THAT(run_op("mish", x)[0], near(f32({4}, {-0.0725917, -0.303401, 0.865098, 6.999988})));
}

TEST(Activations, PreluFollowsTheDataFormat) {
  const NamedTensors operands{{"x", f32({1, 2, 2}, {-1, -1, -1, 1})}, {"alpha", f32({2}, {0.1, 0.2})}};
  EXPECT_THAT(run_op("prelu", operands, {{"mode", "channel"}})[0], near(f32({1, 2, 2}, {-0.1, -0.1, -0.2, 1})));
  EXPECT_THAT(run_op("prelu", operands, {{"mode", "channel"}, {"data_format", "NHWC"}})[0],
              near(f32({1, 2, 2}, {-0.1, -0.2, -0.1, 1})));
}

TEST(Activations, LegacyAttributesThatPirLacksAreKeptOrRefused) {
  const NamedTensors x{{"X", f32({1}, {5})}};
  EXPECT_THAT(run_legacy_op("relu6", x, {{"threshold", 4.0}})[0], near(f32({1}, {4})));
  EXPECT_THAT(run_legacy_op("swish", x, {{"beta", 0.0}})[0], near(f32({1}, {2.5})));
  EXPECT_THAT(error_of([&] { run_legacy_op("hard_swish", x, {{"offset", 2.0}}); }),
              testing::HasSubstr("'offset' = 2 is not supported"));
}

TEST(Activations, RarerOnesGiveTheirDefinedValues) {
  const NamedTensors x{{"x", f32({3}, {-1, 0.25, 2})}};
  EXPECT_THAT(run_op("celu", x, {{"alpha", 2.0}})[0], near(f32({3}, {-0.786939, 0.25, 2})));
  EXPECT_THAT(run_op("selu", x)[0], near(f32({3}, {-1.111331, 0.262675, 2.101402})));
  EXPECT_THAT(run_op("hardshrink", x)[0], near(f32({3}, {-1, 0, 2})));
  EXPECT_THAT(run_op("softshrink", x)[0], near(f32({3}, {-0.5, 0, 1.5})));
  EXPECT_THAT(run_op("softsign", x)[0], near(f32({3}, {-0.5, 0.2, 2.0 / 3})));
  EXPECT_THAT(run_op("tanh_shrink", x)[0], near(f32({3}, {-0.238406, 0.005081, 1.035972})));
  EXPECT_THAT(run_op("logsigmoid", x)[0], near(f32({3}, {-1.313262, -0.575939, -0.126928})));
  EXPECT_THAT(run_op("stanh", x, {{"scale_a", 1.0}, {"scale_b", 2.0}})[0],
              near(f32({3}, {-1.523188, 0.489837, 1.928055})));
  EXPECT_THAT(run_op("thresholded_relu", x, {{"value", 7.0}})[0], near(f32({3}, {7, 7, 2})));
}

TEST(Activations, SomeCombineChannels) {
  EXPECT_THAT(run_op("swiglu", {{"x", f32({2}, {1, 10})}})[0], near(f32({1}, {7.310586})));
  EXPECT_THAT(run_op("maxout", {{"x", counting({1, 4, 1, 1})}}, {{"groups", 2}})[0], near(f32({1, 2, 1, 1}, {1, 3})));
  EXPECT_THAT(error_of([&] { run_op("maxout", {{"x", counting({1, 4, 1, 1})}}, {{"groups", 0}}); }),
              testing::HasSubstr("do not form runs of 0"));
}

TEST(Activations, SoftReluClipsFirst) {
  EXPECT_THAT(run_op("soft_relu", {{"x", f32({3}, {-9, 0, 9})}}, {{"threshold", 2.0}})[0],
              near(f32({3}, {0.126928, 0.693147, 2.126928})));
}

}  // namespace
}  // namespace pirogue::test
