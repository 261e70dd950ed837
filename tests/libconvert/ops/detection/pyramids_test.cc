#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Pyramids, LargerBoxesGoHigher) {
  const auto distributed = [](int64_t highest) {
    return run_legacy_op(
        "distribute_fpn_proposals",
        {{"FpnRois", f32({3, 4}, {0, 0, 99, 99, 0, 0, 6, 6, 0, 0, 7, 7})}, {"RoisNum", i64({2}, {1, 2})}},
        {{"min_level", 2}, {"max_level", highest}, {"refer_level", 3}, {"refer_scale", 8}},
        {"MultiFpnRois", "MultiFpnRois", "MultiLevelRoIsNum", "MultiLevelRoIsNum", "RestoreIndex"});
  };
  EXPECT_THAT(distributed(3),
              ElementsAre(near(f32({1, 4}, {0, 0, 6, 6})), near(i64({3}, {0, 0, 1})),
                          near(f32({2, 4}, {0, 0, 99, 99, 0, 0, 7, 7})), near(i64({3}, {0, 1, 2})),
                          near(tensor(DType::kInt32, {2}, {0, 1})), near(tensor(DType::kInt32, {2}, {1, 1})),
                          near(tensor(DType::kInt32, {3, 1}, {1, 0, 2}))));
  EXPECT_THAT(error_of([&] { distributed(1); }), HasSubstr("from 2 to 1"));
}

TEST(Pyramids, TheBestOfTheBatchComeImageByImage) {
  EXPECT_THAT(run_op("collect_fpn_proposals",
                     {{"multi_level_rois", counting({2, 4})},
                      {"multi_level_rois", f32({1, 4}, {9, 9, 9, 9})},
                      {"multi_level_scores", f32({2, 1}, {1, 3})},
                      {"multi_level_scores.lod0", i64({4}, {0, 1, 1, 2})},
                      {"multi_level_scores", f32({1, 1}, {2})},
                      {"multi_level_scores.lod0", i64({4}, {0, 1, 1, 1})}},
                     {{"post_nms_topn", 2}}),
              ElementsAre(near(f32({2, 4}, {9, 9, 9, 9, 4, 5, 6, 7})), near(i64({4}, {0, 1, 1, 2})),
                          near(tensor(DType::kInt32, {3}, {1, 0, 1}))));
}

}  // namespace
}  // namespace pirogue::test
