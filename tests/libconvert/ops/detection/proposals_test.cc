#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Three anchors in one cell, which the deltas leave as they are.
std::vector<Tensor> proposed(const std::string& type, const std::pair<std::string, Tensor>& image, double min_size,
                             const std::vector<double>& scores = {2, 3, 1}) {
  return run_legacy_op(
      type,
      {{"Scores", f32({1, 3, 1, 1}, scores)},
       {"BboxDeltas", f32({1, 12, 1, 1}, std::vector<double>(12))},
       image,
       {"Anchors", f32({3, 4}, {0, 0, 7, 6, 0, 0, 7, 7, 6, 6, 30, 30})},
       {"Variances", counting({3, 4})}},
      {{"pre_nms_topN", 9}, {"post_nms_topN", 9}, {"nms_thresh", 0.5}, {"min_size", min_size}, {"eta", 1.0}},
      {"RpnRois", "RpnRoisNum"});
}

TEST(Proposals, AreClippedFilteredAndSuppressed) {
  const std::pair<std::string, Tensor> image{"ImShape", f32({1, 2}, {10, 20})};
  EXPECT_THAT(proposed("generate_proposals_v2", image, 4),
              ElementsAre(near(f32({2, 4}, {0, 0, 7, 7, 6, 6, 19, 9})), near(i64({2}, {0, 2})),
                          near(tensor(DType::kInt32, {1}, {2}))));
  EXPECT_THAT(proposed("generate_proposals_v2", image, 9)[0], near(f32({1, 4}, {0, 0, 0, 0})));
  EXPECT_THAT(error_of([&] { proposed("generate_proposals_v2", image, 4, {1, NAN, 2}); }), HasSubstr("score 1 is NaN"));
}

TEST(Proposals, TheFirstVersionMeasuresThemBeforeScaling) {
  EXPECT_THAT(proposed("generate_proposals", {"ImInfo", f32({1, 3}, {10, 20, 2})}, 4)[0],
              near(f32({1, 4}, {0, 0, 7, 7})));
}

}  // namespace
}  // namespace pirogue::test
