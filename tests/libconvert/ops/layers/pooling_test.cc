#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Pooling, PaddingCountsOnlyIfNotExclusive) {
  const auto average = [](bool exclusive) {
    return run_op(
        "pool2d", {{"x", f32({1, 1, 1, 2}, {2, 4})}},
        {{"kernel_size", Ints{1, 2}}, {"paddings", Ints{0, 1}}, {"pooling_type", "avg"}, {"exclusive", exclusive}})[0];
  };
  EXPECT_THAT(average(true), near(f32({1, 1, 1, 3}, {2, 3, 4})));
  EXPECT_THAT(average(false), near(f32({1, 1, 1, 3}, {1, 3, 2})));
}

TEST(Pooling, CeilModeKeepsThePartialWindow) {
  EXPECT_THAT(
      run_op("pool2d", {{"x", counting({1, 1, 1, 5})}},
             {{"kernel_size", Ints{1, 2}}, {"strides", Ints{1, 2}}, {"pooling_type", "max"}, {"ceil_mode", true}})[0],
      near(f32({1, 1, 1, 3}, {1, 3, 4})));
}

TEST(Pooling, AdaptiveWindowsMayOverlap) {
  EXPECT_THAT(run_op("pool2d", {{"x", counting({1, 1, 1, 5})}},
                     {{"kernel_size", Ints{1, 2}}, {"pooling_type", "avg"}, {"adaptive", true}})[0],
              near(f32({1, 1, 1, 2}, {1, 3})));
}

TEST(Pooling, PaddingInDepthCountsUnlessExclusive) {
  const auto average = [](bool exclusive) {
    return run_op("pool3d", {{"x", f32({1, 1, 2, 1, 2}, {2, 6, 10, 14})}},
                  {{"kernel_size", Ints{2, 1, 2}},
                   {"paddings", Ints{1, 0, 0}},
                   {"pooling_type", "avg"},
                   {"exclusive", exclusive}})[0];
  };
  EXPECT_THAT(average(true), near(f32({1, 1, 3, 1, 1}, {4, 8, 12})));
  EXPECT_THAT(average(false), near(f32({1, 1, 3, 1, 1}, {2, 8, 6})));
}

TEST(Pooling, TheIndexIsThatOfTheFirstMaximum) {
  const std::vector<Tensor> results =
      run_op("max_pool2d_with_index", {{"x", f32({1, 1, 2, 3}, {1, 5, 2, 5, 0, 7})}}, {{"kernel_size", Ints{2, 2}}});
  EXPECT_THAT(results[0], near(f32({1, 1, 1, 2}, {5, 7})));
  EXPECT_THAT(results[1], near(tensor(DType::kInt32, {1, 1, 1, 2}, {1, 5})));
}

TEST(Pooling, PowersAreSummedOverWhatLiesInside) {
  const auto pooled = [](double order) {
    return run_op("lp_pool2d", {{"x", f32({1, 1, 1, 3}, {3, 4, -2})}},
                  {{"kernel_size", Ints{1, 2}}, {"strides", Ints{1, 2}}, {"ceil_mode", true}, {"norm_type", order}})[0];
  };
  EXPECT_THAT(pooled(2), near(f32({1, 1, 1, 2}, {5, 2})));
  EXPECT_THAT(pooled(1), near(f32({1, 1, 1, 2}, {7, -2})));
  EXPECT_THAT(pooled(HUGE_VAL), near(f32({1, 1, 1, 2}, {4, -2})));
}

TEST(Pooling, PyramidPadsAnOddSideFirst) {
  EXPECT_THAT(
      run_legacy_op("spp", {{"X", counting({1, 1, 2, 3})}}, {{"pyramid_height", 2}, {"pooling_type", "avg"}})[0],
      near(f32({1, 5}, {2.5, 0, 1.5, 3, 4.5})));
}

TEST(Pooling, AWindowOutsideTheImageHasNoIndex) {
  EXPECT_THAT(run_op("max_pool2d_with_index", {{"x", counting({1, 1, 1, 2})}},
                     {{"kernel_size", Ints{1, 1}}, {"strides", Ints{2, 2}}, {"ceil_mode", true}}),
              testing::ElementsAre(near(f32({1, 1, 1, 2}, {0, std::numeric_limits<float>::lowest()})),
                                   near(tensor(DType::kInt32, {1, 1, 1, 2}, {0, -1}))));
}

TEST(Pooling, FractionalWindowsFollowTheirPhase) {
  const auto pool = [](const Ints& outputs, const Ints& kernel) {
    return run_op("fractional_max_pool2d", {{"x", counting({1, 1, 5, 7})}},
                  {{"output_size", outputs}, {"kernel_size", kernel}, {"random_u", 0.3}})[0];
  };
  EXPECT_THAT(pool({2, 3}, {0, 0}), near(f32({1, 1, 2, 3}, {8, 11, 13, 29, 32, 34})));
  EXPECT_THAT(pool({1, 3}, {2, 2}), near(f32({1, 1, 1, 3}, {8, 11, 13})));
  EXPECT_THAT(error_of([&] { pool({5, 3}, {2, 2}); }), testing::HasSubstr("5 windows of 2 do not fit"));
}

}  // namespace
}  // namespace pirogue::test
