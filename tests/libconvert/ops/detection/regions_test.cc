#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Regions, ABoxIsReadFromItsOwnImage) {
  EXPECT_THAT(run_op("roi_align", {{"x", counting({2, 1, 2, 2})},
                                   {"boxes", f32({2, 4}, {0, 0, 1, 1, 0, 0, 1, 1})},
                                   {"boxes_num", tensor(DType::kInt32, {2}, {1, 1})}})[0],
              near(f32({2, 1, 1, 1}, {1.5, 5.5})));
}

TEST(Regions, WithoutARatioThereIsASampleForEachPixel) {
  const NamedTensors operands{{"x", f32({1, 1, 1, 4}, {0, 12, 0, 24})},
                              {"boxes", f32({2, 4}, {0, 0, 3, 1, 3, 0, 6, 1})}};
  EXPECT_THAT(run_op("roi_align", operands)[0], near(f32({2, 1, 1, 1}, {8, 8})));
  EXPECT_THAT(run_op("roi_align", operands, {{"sampling_ratio", 1}})[0], near(f32({2, 1, 1, 1}, {6, 0})));
}

TEST(Regions, BoxesAreCountedByOffsetsOrCountsThatAddUp) {
  const auto pooled = [](const char* name, const Tensor& counts) {
    return run_legacy_op("roi_align",
                         {{"X", counting({2, 1, 2, 2})}, {"ROIs", f32({1, 4}, {0, 0, 1, 1})}, {name, counts}})[0];
  };
  EXPECT_THAT(pooled("ROIs.lod0", i64({3}, {0, 0, 1})), near(f32({1, 1, 1, 1}, {5.5})));
  EXPECT_THAT(error_of([&] { pooled("RoisNum", i64({2}, {1, 1})); }), HasSubstr("[0, 1, 2] do not share 1 boxes"));
  EXPECT_THAT(error_of([&] { pooled("RoisNum", i64({1}, {1})); }), HasSubstr("1 images in place of 2"));
}

TEST(Regions, ABinOutsideTheImageHasNoLargestValue) {
  EXPECT_THAT(run_op("roi_pool", {{"x", f32({1, 1, 1, 3}, {-1, -3, -2})}, {"boxes", f32({1, 4}, {1, 0, 4, 0})}},
                     {{"pooled_width", 2}}),
              ElementsAre(near(f32({1, 1, 1, 2}, {-2, 0})), near(i64({1, 1, 1, 2}, {2, -1}))));
}

TEST(Regions, PositionSensitiveBinsReadTheirOwnChannels) {
  EXPECT_THAT(run_op("psroi_pool", {{"x", counting({1, 2, 1, 4})}, {"boxes", f32({1, 4}, {0, 0, 3, 0})}},
                     {{"pooled_width", 2}})[0],
              near(f32({1, 1, 1, 2}, {0.5, 6.5})));
}

TEST(Regions, ThereMayBeNoBoxes) {
  for (const char* name : {"roi_align", "roi_pool", "psroi_pool"})
    EXPECT_THAT(run_op(name, {{"x", counting({1, 1, 2, 2})}, {"boxes", f32({0, 4}, {})}})[0],
                near(f32({0, 1, 1, 1}, {})));
}

}  // namespace
}  // namespace pirogue::test
