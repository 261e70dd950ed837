#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Yolo, YoloClipsBoxesAndZeroesDoubtfulOnes) {
  const std::vector<Tensor> results = run_op("yolo_box",
                                             {{"x", f32({1, 6, 1, 2}, {0, 0, 0, 0, 0, 0, 0, 0, 0, -9, 0, 0})},
                                              {"img_size", tensor(DType::kInt32, {1, 2}, {64, 128})}},
                                             {{"anchors", Ints{8, 40}}});
  EXPECT_THAT(results[0], near(f32({1, 2, 4}, {24, 0, 40, 63, 0, 0, 0, 0})));
  EXPECT_THAT(results[1], near(f32({1, 2, 1}, {0.25, 0})));
}

std::vector<Tensor> loss_for(double centre, const Ints& mask) {
  return run_legacy_op("yolov3_loss",
                       {{"X", f32({1, 6, 2, 2}, std::vector<double>(24))},
                        {"GTBox", f32({1, 2, 4}, {centre, 0.25, 0.5, 0.5, 0, 0, 0, 0})},
                        {"GTLabel", tensor(DType::kInt32, {1, 2}, {0, 0})}},
                       {{"anchors", Ints{32, 32, 2, 2}}, {"anchor_mask", mask}},
                       {"Loss", "ObjectnessMask", "GTMatchMask"});
}

// Each cross-entropy is ln 2: two for the centre, which count 1.75 times, one for the class, and one for each cell.
TEST(Yolo, ATrueBoxIsTheJobOfOneAnchorInOneCell) {
  EXPECT_THAT(loss_for(0.75, {0}), ElementsAre(near(f32({1}, {5.891751})), near(f32({1, 1, 2, 2}, {0, 1, 0, 0})),
                                               near(tensor(DType::kInt32, {1, 2}, {0, -1}))));
  EXPECT_THAT(loss_for(0.75, {1})[0], near(f32({1}, {2.772589})));
  EXPECT_THAT(error_of([] { loss_for(3.5, {0}); }), HasSubstr("7"));
  EXPECT_THAT(error_of([] { loss_for(0.75, {2}); }), HasSubstr("no anchor 2"));
}

}  // namespace
}  // namespace pirogue::test
