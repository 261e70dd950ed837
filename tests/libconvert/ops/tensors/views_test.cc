#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Views, ReshapeCopiesZerosAndFillsInMinusOne) {
  EXPECT_THAT(run_op("reshape", {{"x", counting({2, 3, 2})}}, {{"shape", Ints{0, -1}}})[0], near(counting({2, 6})));
  EXPECT_THAT(error_of([] { run_op("reshape", {{"x", counting({2, 3})}}, {{"shape", Ints{4, -1}}}); }),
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

TEST(Views, TheFirstFlattenMakesAMatrix) {
  const auto flattened = [](int axis) {
    return run_legacy_op("flatten2", {{"X", counting({2, 3, 2})}}, {{"axis", axis}})[0];
  };
  EXPECT_THAT(flattened(0), near(counting({1, 12})));
  EXPECT_THAT(flattened(2), near(counting({6, 2})));
  EXPECT_THAT(flattened(3), near(counting({12, 1})));
}

TEST(Views, TheFirstExpandsTile) {
  EXPECT_THAT(run_legacy_op("expand", {{"X", counting({2})}}, {{"expand_times", Ints{2}}})[0],
              near(f32({4}, {0, 1, 0, 1})));
  EXPECT_THAT(run_legacy_op("expand_as", {{"X", counting({1, 2})}, {"target_tensor", counting({2, 4})}})[0],
              near(f32({2, 4}, {0, 1, 0, 1, 0, 1, 0, 1})));
}

TEST(Views, PixelUnshuffleGathersCellsIntoChannels) {
  EXPECT_THAT(run_op("pixel_unshuffle", {{"x", counting({1, 1, 2, 4})}}, {{"downscale_factor", 2}})[0],
              near(f32({1, 4, 1, 2}, {0, 2, 1, 3, 4, 6, 5, 7})));
}

TEST(Views, ChannelShufflesInterleaveGroups) {
  const Tensor shuffled = f32({1, 6, 1, 1}, {0, 3, 1, 4, 2, 5});
  EXPECT_THAT(run_op("channel_shuffle", {{"x", counting({1, 6, 1, 1})}}, {{"groups", 2}})[0], near(shuffled));
  EXPECT_THAT(run_op("shuffle_channel", {{"x", counting({1, 6, 1, 1})}}, {{"group", 2}})[0], near(shuffled));
}

TEST(Views, RepeatInterleaveKeepsCopiesTogether) {
  EXPECT_THAT(run_op("repeat_interleave", {{"x", counting({1, 2})}}, {{"repeats", 2}, {"axis", -1}})[0],
              near(f32({1, 4}, {0, 0, 1, 1})));
}

TEST(Views, GridsAndBroadcastsShareOneShape) {
  const auto grid = testing::ElementsAre(near(f32({2, 3}, {0, 0, 0, 1, 1, 1})), near(f32({2, 3}, {0, 1, 2, 0, 1, 2})));
  EXPECT_THAT(run_op("meshgrid", {{"inputs", counting({2})}, {"inputs", counting({3})}}), grid);
  EXPECT_THAT(run_op("broadcast_tensors", {{"input", counting({2, 1})}, {"input", counting({3})}}), grid);
}

}  // namespace
}  // namespace pirogue::test
