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

}  // namespace
}  // namespace pirogue::test
