#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Sampling, AGridHasThreeWaysPastTheEdge) {
  const auto sampled = [](const char* mode, const char* padding) {
    return run_op("grid_sample",
                  {{"x", f32({1, 1, 1, 3}, {10, 20, 40})}, {"grid", f32({1, 1, 3, 2}, {0.25, 0, 1.25, 0, -3, 0})}},
                  {{"mode", mode}, {"padding_mode", padding}})[0];
  };
  EXPECT_THAT(sampled("bilinear", "zeros"), near(f32({1, 1, 1, 3}, {25, 30, 0})));
  EXPECT_THAT(sampled("bilinear", "border"), near(f32({1, 1, 1, 3}, {25, 40, 10})));
  EXPECT_THAT(sampled("bilinear", "reflection"), near(f32({1, 1, 1, 3}, {25, 35, 40})));
  EXPECT_THAT(sampled("nearest", "zeros"), near(f32({1, 1, 1, 3}, {20, 40, 0})));
}

TEST(Sampling, ReleasesDisagreeOnTheNearestPixel) {
  const auto sampled = [](ir::Semantics semantics) {
    return run_op("grid_sample",
                  {{"x", f32({1, 1, 1, 1, 3}, {10, 20, 40})}, {"grid", f32({1, 1, 1, 2, 3}, {-0.5, 0, 0, 1.25, 0, 0})}},
                  {{"mode", "nearest"}}, semantics)[0];
  };
  EXPECT_THAT(sampled(ir::Semantics::kUpTo30), near(f32({1, 1, 1, 1, 2}, {20, 0})));
  EXPECT_THAT(sampled(ir::Semantics::kFrom31), near(f32({1, 1, 1, 1, 2}, {10, 40})));
}

TEST(Sampling, APositionThatIsNotFiniteReadsZero) {
  EXPECT_THAT(
      run_op("grid_sample", {{"x", f32({1, 1, 1, 2}, {1, 2})}, {"grid", f32({1, 1, 2, 2}, {NAN, 0, INFINITY, 0})}})[0],
      near(f32({1, 1, 1, 2}, {0, 0})));
}

TEST(Sampling, AnAffineGridMapsPixelCentres) {
  EXPECT_THAT(run_op("affine_grid", {{"input", f32({1, 2, 3}, {2, 0, 10, 0, 1, 20})}},
                     {{"output_shape", Ints{1, 1, 1, 2}}, {"align_corners", false}})[0],
              near(f32({1, 1, 2, 2}, {9, 20, 11, 20})));
}

TEST(Sampling, UnfoldPadsTopLeftBottomRight) {
  EXPECT_THAT(run_op("unfold", {{"x", f32({1, 1, 1, 2}, {1, 2})}},
                     {{"kernel_sizes", Ints{1, 2}},
                      {"strides", Ints{1, 1}},
                      {"paddings", Ints{0, 1, 0, 0}},
                      {"dilations", Ints{1, 1}}})[0],
              near(f32({1, 2, 2}, {0, 1, 1, 2})));
}

TEST(Sampling, EachDeformableTapHasAnOffsetAndAMask) {
  EXPECT_THAT(run_op("deformable_conv", {{"x", f32({1, 1, 1, 2}, {2, 4})},
                                         {"offset", f32({1, 4, 1, 1}, {0, 0.5, 0.5, 0})},
                                         {"filter", f32({1, 1, 1, 2}, {1, 100})},
                                         {"mask", f32({1, 2, 1, 1}, {1, 0.5})}})[0],
              near(f32({1, 1, 1, 1}, {103})));
}

}  // namespace
}  // namespace pirogue::test
