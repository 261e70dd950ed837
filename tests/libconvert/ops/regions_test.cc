#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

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

}  // namespace
}  // namespace pirogue::test
