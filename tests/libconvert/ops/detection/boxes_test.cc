#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Boxes, DecodingUndoesEncoding) {
  const auto coded = [](const char* type, const Tensor& target) {
    return run_op("box_coder", {{"prior_box", f32({1, 4}, {0, 0, 2, 4})}, {"target_box", target}},
                  {{"code_type", type}, {"variance", Ints{2, 2, 1, 1}}})[0];
  };
  const Tensor code = f32({1, 1, 4}, {0.25, 0.5, 0, 0.693147});
  EXPECT_THAT(coded("encode_center_size", f32({1, 4}, {1, 2, 3, 10})), near(code));
  EXPECT_THAT(coded("decode_center_size", code), near(f32({1, 1, 4}, {1, 2, 3, 10})));
}

TEST(Boxes, EachIsClippedToItsOwnImage) {
  const Tensor boxes = f32({2, 4}, {-1, 2, 50, 50, -1, 2, 50, 50});
  const Tensor images = f32({2, 3}, {10, 20, 1, 10, 20, 2});
  EXPECT_THAT(run_op("box_clip", {{"input", boxes}, {"input.lod0", i64({3}, {0, 1, 2})}, {"im_info", images}})[0],
              near(f32({2, 4}, {0, 2, 19, 9, 0, 2, 9, 4})));
  EXPECT_THAT(error_of([&] { run_op("box_clip", {{"input", boxes}, {"im_info", images}}); }),
              HasSubstr("no sequence offsets"));
}

TEST(Boxes, ABoxInPixelsIncludesItsHighCorner) {
  const NamedTensors boxes{{"X", f32({1, 4}, {0, 0, 1, 1})}, {"Y", f32({2, 4}, {0, 0, 2, 2, 5, 5, 6, 6})}};
  EXPECT_THAT(run_legacy_op("iou_similarity", boxes)[0], near(f32({1, 2}, {0.25, 0})));
  EXPECT_THAT(run_legacy_op("iou_similarity", boxes, {{"box_normalized", false}})[0], near(f32({1, 2}, {4.0 / 9, 0})));
}

TEST(Boxes, TheBackgroundIsNeverAssigned) {
  EXPECT_THAT(run_legacy_op("box_decoder_and_assign",
                            {{"PriorBox", f32({1, 4}, {0, 0, 3, 3})},
                             {"PriorBoxVar", f32({4}, {1, 1, 1, 1})},
                             {"TargetBox", f32({1, 8}, {0, 0, 0, 0, 1, 0, 0, 0})},
                             {"BoxScore", f32({1, 2}, {0.9, 0.1})}},
                            {}, {"DecodeBox", "OutputAssignBox"}),
              ElementsAre(near(f32({1, 8}, {0, 0, 3, 3, 4, 0, 7, 3})), near(f32({1, 4}, {4, 0, 7, 3}))));
}

TEST(Boxes, PolygonCornersAreDistancesFromCells) {
  EXPECT_THAT(run_legacy_op("polygon_box_transform", {{"Input", counting({1, 2, 1, 2})}}, {}, {"Output"})[0],
              near(f32({1, 2, 1, 2}, {0, 3, -2, -3})));
}

TEST(Boxes, ARowMatchesOneColumnUnlessOthersAreNearEnough) {
  const NamedTensors distances{{"dist_mat", f32({2, 3}, {9, 8, 7, 6, 2, 1})}};
  EXPECT_THAT(run_op("bipartite_match", distances),
              ElementsAre(near(tensor(DType::kInt32, {1, 3}, {0, 1, -1})), near(f32({1, 3}, {9, 2, 0}))));
  EXPECT_THAT(run_op("bipartite_match", distances, {{"match_type", "per_prediction"}})[1],
              near(f32({1, 3}, {9, 2, 7})));
}

}  // namespace
}  // namespace pirogue::test
