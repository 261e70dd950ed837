#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Cutting, SlicesFollowPython) {
  const auto cut = [](int64_t start, int64_t end, int64_t step) {
    return run_op("strided_slice", {{"x", counting({5})}},
                  {{"axes", Ints{0}}, {"starts", Ints{start}}, {"ends", Ints{end}}, {"strides", Ints{step}}})[0];
  };
  EXPECT_THAT(cut(1, INT32_MAX, 2), near(f32({2}, {1, 3})));
  EXPECT_THAT(cut(-1, -100, -2), near(f32({3}, {4, 2, 0})));
  EXPECT_THAT(cut(3, 2, 1), near(f32({0}, {})));
}

TEST(Cutting, SliceDropsTheAxesItIndexes) {
  EXPECT_THAT(run_op("slice", {{"input", counting({2, 3})}},
                     {{"axes", Ints{1}}, {"starts", Ints{-1}}, {"ends", Ints{0}}, {"decrease_axis", Ints{1}}})[0],
              near(f32({2}, {2, 5})));
}

TEST(Cutting, SplitGivesTheRestToMinusOne) {
  EXPECT_THAT(run_op("split", {{"x", counting({2, 3})}}, {{"sections", Ints{1, -1}}, {"axis", 1}}),
              testing::ElementsAre(near(f32({2, 1}, {0, 3})), near(f32({2, 2}, {1, 2, 4, 5}))));
}

TEST(Cutting, StackAddsAnAxis) {
  EXPECT_THAT(run_op("stack", {{"x", counting({2})}, {"x", f32({2}, {8, 9})}}, {{"axis", -1}})[0],
              near(f32({2, 2}, {0, 8, 1, 9})));
}

TEST(Cutting, PadsInEveryMode) {
  const auto padded = [](const char* mode) {
    return run_op("pad3d", {{"x", counting({1, 1, 1, 1, 3})}},
                  {{"paddings", Ints{2, 1, 0, 0, 0, 0}}, {"mode", mode}, {"pad_value", 9.0}})[0];
  };
  const Shape shape{1, 1, 1, 1, 6};
  EXPECT_THAT(padded("constant"), near(f32(shape, {9, 9, 0, 1, 2, 9})));
  EXPECT_THAT(padded("reflect"), near(f32(shape, {2, 1, 0, 1, 2, 1})));
  EXPECT_THAT(padded("replicate"), near(f32(shape, {0, 0, 0, 1, 2, 2})));
  EXPECT_THAT(padded("circular"), near(f32(shape, {1, 2, 0, 1, 2, 0})));
}

TEST(Cutting, Pad2dListsTheHeightFirst) {
  EXPECT_THAT(
      run_legacy_op("pad2d", {{"X", counting({1, 1, 1, 2})}}, {{"paddings", Ints{1, 0, 0, 1}}, {"pad_value", 9.0}})[0],
      near(f32({1, 1, 2, 3}, {9, 9, 9, 0, 1, 9})));
  EXPECT_THAT(
      run_legacy_op("pad2d", {{"X", counting({1, 1, 2, 1})}, {"Paddings", tensor(DType::kInt32, {4}, {1, 0, 0, 1})}},
                    {{"mode", "edge"}, {"data_format", "NHWC"}})[0],
      near(f32({1, 2, 3, 1}, {0, 1, 1, 0, 1, 1})));
}

TEST(Cutting, CropTakesTheRestForMinusOne) {
  EXPECT_THAT(run_op("crop", {{"x", counting({2, 3})}}, {{"shape", Ints{1, -1}}, {"offsets", Ints{1, 1}}})[0],
              near(f32({1, 2}, {4, 5})));
  EXPECT_THAT(run_legacy_op("crop", {{"X", counting({2, 3})}, {"Y", counting({2, 1})}})[0], near(f32({2, 1}, {0, 3})));
}

TEST(Cutting, ReversesAndRolls) {
  EXPECT_THAT(run_legacy_op("reverse", {{"X", counting({3})}}, {{"axis", Ints{0}}})[0], near(f32({3}, {2, 1, 0})));
  EXPECT_THAT(run_op("roll", {{"x", counting({2, 3})}}, {{"shifts", Ints{-4}}, {"axis", Ints{1}}})[0],
              near(f32({2, 3}, {1, 2, 0, 4, 5, 3})));
  EXPECT_THAT(run_op("roll", {{"x", counting({2, 3})}}, {{"shifts", Ints{1}}})[0],
              near(f32({2, 3}, {5, 0, 1, 2, 3, 4})));
}

TEST(Cutting, TemporalShiftTakesChannelsFromNeighbouringFrames) {
  EXPECT_THAT(run_op("temporal_shift", {{"x", f32({2, 4, 1, 1}, {1, 2, 3, 4, 5, 6, 7, 8})}}, {{"seg_num", 2}})[0],
              near(f32({2, 4, 1, 1}, {0, 6, 3, 4, 1, 0, 7, 8})));
}

TEST(Cutting, RollsAndCropsByFedAmounts) {
  const Tensor x = counting({2, 3});
  EXPECT_THAT(run_op("roll", {{"x", x}, {"shifts", i64({2}, {1, -4})}}, {{"axis", Ints{0, -1}}})[0],
              near(f32({2, 3}, {4, 5, 3, 1, 2, 0})));
  const auto crop = [&](int64_t row) {
    return run_op("crop", {{"x", x}, {"offsets", i64({2}, {row, 1})}}, {{"shape", Ints{1, -1}}})[0];
  };
  EXPECT_THAT(crop(1), near(f32({1, 2}, {4, 5})));
  for (const int64_t row : {-1, 2}) EXPECT_THAT(error_of([&] { crop(row); }), testing::HasSubstr("out of range"));
}

}  // namespace
}  // namespace pirogue::test
