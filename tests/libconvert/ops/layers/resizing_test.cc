#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Resizing, BilinearHasThreeAlignments) {
  const auto doubled = [](bool corners, int mode) {
    return run_op("bilinear_interp", {{"x", f32({1, 1, 1, 2}, {0, 12})}},
                  {{"out_h", 1}, {"out_w", 4}, {"align_corners", corners}, {"align_mode", mode}})[0];
  };
  EXPECT_THAT(doubled(true, 0), near(f32({1, 1, 1, 4}, {0, 4, 8, 12})));
  EXPECT_THAT(doubled(false, 0), near(f32({1, 1, 1, 4}, {0, 3, 9, 12})));
  EXPECT_THAT(doubled(false, 1), near(f32({1, 1, 1, 4}, {0, 6, 12, 12})));
}

TEST(Resizing, ASingleOutputSamplesTheStart) {
  EXPECT_THAT(run_op("bilinear_interp", {{"x", counting({1, 1, 4, 4})}, {"out_size", i64({2}, {1, 1})}},
                     {{"align_corners", false}, {"align_mode", 0}})[0],
              near(f32({1, 1, 1, 1}, {0})));
}

TEST(Resizing, NearestByAFactorRepeatsPixels) {
  EXPECT_THAT(run_op("nearest_interp", {{"x", counting({1, 1, 1, 2})}},
                     {{"scale", ir::Attribute::List{1.0, 2.0}}, {"align_corners", false}})[0],
              near(f32({1, 1, 1, 4}, {0, 0, 1, 1})));
}

TEST(Resizing, LinesAndVolumesGoAnAxisAtATime) {
  EXPECT_THAT(run_op("linear_interp", {{"x", f32({1, 1, 2}, {0, 12})}}, {{"out_w", 4}})[0],
              near(f32({1, 1, 4}, {0, 4, 8, 12})));
  const NamedTensors volume{{"x", f32({1, 1, 2, 1, 2}, {0, 2, 10, 12})}};
  EXPECT_THAT(run_op("trilinear_interp", volume, {{"out_d", 3}, {"out_h", 1}, {"out_w", 3}})[0],
              near(f32({1, 1, 3, 1, 3}, {0, 1, 2, 5, 6, 7, 10, 11, 12})));
  EXPECT_THAT(run_op("nearest_interp", volume, {{"out_d", 3}, {"out_h", 1}, {"out_w", 2}})[0],
              near(f32({1, 1, 3, 1, 2}, {0, 2, 10, 12, 10, 12})));
}

TEST(Resizing, ReleasesDisagreeOnASingleTrilinearOutput) {
  const auto single = [](ir::Semantics semantics) {
    return run_op("trilinear_interp", {{"x", counting({1, 1, 4, 1, 1})}},
                  {{"out_d", 1}, {"out_h", 1}, {"out_w", 1}, {"align_corners", false}, {"align_mode", 0}},
                  semantics)[0];
  };
  EXPECT_THAT(single(ir::Semantics::kUpTo30), near(f32({1, 1, 1, 1, 1}, {0})));
  EXPECT_THAT(single(ir::Semantics::kFrom31), near(f32({1, 1, 1, 1, 1}, {1.5})));
}

TEST(Resizing, BicubicOvershootsAtTheEdge) {
  EXPECT_THAT(run_op("bicubic_interp", {{"x", counting({1, 1, 4, 4})}},
                     {{"out_h", 1}, {"out_w", 1}, {"align_corners", false}})[0],
              near(f32({1, 1, 1, 1}, {-0.46875})));
}

TEST(Resizing, TheFirstOpsStepByTheRatioOfTheSizes) {
  const Tensor x = f32({1, 1, 1, 3}, {0, 12, 24});
  const Tensor expected = f32({1, 1, 1, 4}, {0, 9, 18, 24});
  EXPECT_THAT(run_legacy_op("bilinear_interp", {{"X", x}}, {{"scale", 1.5}, {"align_corners", false}})[0],
              near(expected));
  EXPECT_THAT(run_legacy_op("bilinear_interp", {{"X", x}, {"Scale", f32({1}, {1.5})}}, {{"align_corners", false}})[0],
              near(expected));
  EXPECT_THAT(
      run_legacy_op("bilinear_interp_v2", {{"X", x}, {"Scale", f32({1}, {1.5})}}, {{"align_corners", false}})[0],
      near(f32({1, 1, 1, 4}, {0, 8, 16, 24})));
}

TEST(Resizing, AntialiasingWidensTheFilter) {
  const auto resized = [](const ir::Attributes& attributes) {
    return run_op("interp_antialias", {{"x", counting({1, 1, 4, 4})}}, attributes)[0];
  };
  EXPECT_THAT(resized({{"out_h", 1}, {"out_w", 3}, {"align_corners", false}}),
              near(f32({1, 1, 1, 3}, {6.3, 7.5, 8.7})));
  EXPECT_THAT(resized({{"out_h", 1}, {"out_w", 3}}), near(f32({1, 1, 1, 3}, {0.375, 1.77778, 2.83333})));
  EXPECT_THAT(resized({{"scale", ir::Attribute::List{0.6, 1.1}}, {"align_corners", false}}),
              near(f32({1, 1, 2, 4}, {1.71429, 2.57792, 3.48701, 4.3961, 8, 8.86364, 9.77273, 10.68182})));
  EXPECT_THAT(resized({{"out_h", 2}, {"out_w", 6}, {"align_corners", false}, {"interp_method", "bicubic"}}),
              near(f32({1, 1, 2, 6}, {2.28132, 2.75887, 3.51377, 4.18044, 4.93534, 5.4129, 9.5871, 10.06466, 10.81956,
                                      11.48623, 12.24113, 12.71868})));
}

}  // namespace
}  // namespace pirogue::test
