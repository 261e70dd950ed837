#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Views, ReshapeCopiesZerosAndFillsInMinusOne) {
  EXPECT_THAT(run_op("reshape", {{"x", counting({2, 3, 2})}}, {{"shape", Ints{0, -1}}})[0], near(counting({2, 6})));
  EXPECT_THAT(error_of([] {
                run_op("reshape", {{"x", counting({2, 3})}}, {{"shape", Ints{4, -1}}});
              }),
              testing::HasSubstr("cannot reshape [2, 3] to [4, -1]"));
}

TEST(Views, SqueezeLeavesLongerAxesAndUnsqueezeCountsAsItGoes) {
  EXPECT_THAT(run_op("squeeze", {{"x", counting({1, 2, 1})}}, {{"axis", Ints{1, -1}}})[0], near(counting({1, 2})));
  EXPECT_THAT(run_op("unsqueeze", {{"x", counting({2, 3})}}, {{"axis", Ints{1, 0}}})[0], near(counting({1, 2, 1, 3})));
}

TEST(Views, TileAndExpandRepeat) {
  EXPECT_THAT(run_op("tile", {{"x", counting({2})}}, {{"repeat_times", Ints{2, 2}}})[0],
              near(f32({2, 4}, {0, 1, 0, 1, 0, 1, 0, 1})));
  EXPECT_THAT(run_op("expand", {{"x", counting({2, 1})}}, {{"shape", Ints{-1, 2}}})[0],
              near(f32({2, 2}, {0, 0, 1, 1})));
}

TEST(Views, PixelShuffleSpreadsChannelsOverCells) {
  EXPECT_THAT(run_op("pixel_shuffle", {{"x", counting({1, 4, 1, 2})}}, {{"upscale_factor", 2}})[0],
              near(f32({1, 1, 2, 4}, {0, 2, 1, 3, 4, 6, 5, 7})));
}

}  // namespace
}  // namespace pirogue::test
