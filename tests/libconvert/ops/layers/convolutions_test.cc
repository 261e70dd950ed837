#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;

TEST(Convolutions, SamePaddingPutsTheOddPixelLast) {
  EXPECT_THAT(run_op("conv2d", {{"input", counting({1, 1, 1, 4})}, {"filter", f32({1, 1, 1, 3}, {1, 10, 100})}},
                     {{"strides", Ints{1, 2}}, {"padding_algorithm", "SAME"}})[0],
              near(f32({1, 1, 1, 2}, {210, 32})));
}

TEST(Convolutions, TheTransposeSpreadsEachPixelOverItsWindow) {
  const NamedTensors operands{{"x", f32({1, 1, 1, 2}, {1, 2})}, {"filter", f32({1, 1, 1, 3}, {1, 10, 100})}};
  EXPECT_THAT(run_op("conv2d_transpose", operands, {{"strides", Ints{1, 2}}})[0],
              near(f32({1, 1, 1, 5}, {1, 10, 102, 20, 200})));
  EXPECT_THAT(run_op("conv2d_transpose", operands,
                     {{"strides", Ints{1, 2}}, {"paddings", Ints{0, 1}}, {"output_padding", Ints{0, 1}}})[0],
              near(f32({1, 1, 1, 4}, {10, 102, 20, 200})));
  EXPECT_THAT(run_op("conv2d_transpose", operands, {{"dilations", Ints{1, 2}}})[0],
              near(f32({1, 1, 1, 6}, {1, 2, 10, 20, 100, 200})));
}

TEST(Convolutions, AnImageSmallerThanTheWindowIsRefused) {
  EXPECT_THAT(
      error_of([] { run_op("conv2d", {{"input", counting({1, 1, 2, 2})}, {"filter", counting({1, 1, 3, 3})}}); }),
      testing::HasSubstr("an image of 2 x 2 is too small"));
}

TEST(Convolutions, DepthTapsStayWithinTheirGroup) {
  EXPECT_THAT(
      run_op("conv3d",
             {{"input", f32({1, 2, 2, 1, 1}, {1, 2, 3, 4})}, {"filter", f32({2, 1, 2, 1, 1}, {1, 10, 100, 1000})}},
             {{"groups", 2}, {"paddings", Ints{1, 0, 0}}})[0],
      near(f32({1, 2, 3, 1, 1}, {10, 21, 2, 3000, 4300, 400})));
}

TEST(Convolutions, TheTransposeSpreadsOverDepthToo) {
  EXPECT_THAT(
      run_op("conv3d_transpose", {{"x", f32({1, 1, 2, 1, 1}, {1, 2})}, {"filter", f32({1, 1, 3, 1, 1}, {1, 10, 100})}},
             {{"strides", Ints{2, 1, 1}}})[0],
      near(f32({1, 1, 5, 1, 1}, {1, 10, 102, 20, 200})));
}

TEST(Convolutions, FusedFiltersHaveTheLayoutOfTheImage) {
  const NamedTensors operands{{"input", f32({1, 1, 1, 2}, {1, 2})},
                              {"filter", counting({2, 1, 1, 2})},
                              {"bias", f32({2}, {-5, 1})},
                              {"residual_data", f32({1, 1, 1, 2}, {1, 1})}};
  EXPECT_THAT(
      run_op("fused_conv2d_add_act", operands, {{"data_format", "NHWC"}, {"split_channels", Ints{1, 1}}}),
      ElementsAre(near(f32({1, 1, 1, 2}, {0, 10})), near(f32({1, 1, 1, 1}, {0})), near(f32({1, 1, 1, 1}, {10}))));
}

}  // namespace
}  // namespace pirogue::test
