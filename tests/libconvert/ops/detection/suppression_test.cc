#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The first two overlap by a half.
Tensor boxes(const Shape& shape) { return f32(shape, {0, 0, 2, 2, 0, 0, 2, 1, 5, 5, 6, 6}); }
Tensor scores() { return f32({1, 2, 3}, {8, 9, 3, 7, 1, 4}); }
Tensor i32(const Shape& shape, const std::vector<double>& elements) { return tensor(DType::kInt32, shape, elements); }

ir::Attributes rules(double least_score, int64_t most_in_class, int64_t most_in_image) {
  return {{"score_threshold", least_score},
          {"nms_top_k", most_in_class},
          {"keep_top_k", most_in_image},
          {"background_label", -1}};
}

TEST(Suppression, TheBestOfAnImageComeClassByClass) {
  const NamedTensors operands{{"bboxes", boxes({1, 3, 4})}, {"scores", scores()}};
  EXPECT_THAT(
      run_op("multiclass_nms3", operands, rules(0, -1, 3)),
      ElementsAre(near(f32({3, 6}, {0, 9, 0, 0, 2, 1, 1, 7, 0, 0, 2, 2, 1, 4, 5, 5, 6, 6})), near(i64({2}, {0, 3})),
                  near(i32({3, 1}, {1, 0, 2})), near(i64({2}, {0, 3})), near(i32({1}, {3}))));
  EXPECT_THAT(run_op("multiclass_nms3", operands, rules(0, 2, -1))[2], near(i32({3, 1}, {1, 0, 2})));
  EXPECT_THAT(run_op("multiclass_nms3", operands, rules(0, -1, 1))[2], near(i32({1, 1}, {1})));
  EXPECT_THAT(run_op("multiclass_nms3", operands, rules(0, -1, 0))[0], near(f32({0, 6}, {})));
}

TEST(Suppression, BoxesOfTheirOwnClassKeepTheirOrder) {
  const auto found = [](const std::vector<double>& counts) {
    return run_op("multiclass_nms3",
                  {{"bboxes", boxes({3, 1, 4})}, {"scores", f32({3, 1}, {1, 2, 3})}, {"rois_num", i32({2}, counts)}},
                  rules(0, -1, -1));
  };
  EXPECT_THAT(found({0, 3})[2], near(i32({2, 1}, {1, 2})));
  EXPECT_THAT(found({1, 2})[4], near(i32({2}, {1, 2})));
  EXPECT_THAT(error_of([&] { found({4, -1}); }), HasSubstr("[0, 4, 3]"));
}

TEST(Suppression, OnlyTheFirstVersionMarksThatNothingWasFound) {
  const NamedTensors inputs{{"BBoxes", boxes({1, 3, 4})}, {"Scores", scores()}};
  EXPECT_THAT(run_legacy_op("multiclass_nms", inputs, rules(8, -1, -1)),
              ElementsAre(near(f32({1, 6}, {0, 9, 0, 0, 2, 1})), near(i64({2}, {0, 1}))));
  EXPECT_THAT(run_legacy_op("multiclass_nms", inputs, rules(9, -1, -1))[0], near(f32({1, 1}, {-1})));
  EXPECT_THAT(run_legacy_op("multiclass_nms2", inputs, rules(9, -1, -1), {"Out", "Index"})[0], near(f32({0, 6}, {})));
}

TEST(Suppression, TheMatrixKindLowersScores) {
  const NamedTensors operands{{"bboxes", boxes({1, 3, 4})}, {"scores", scores()}};
  ir::Attributes attributes = rules(5, -1, -1);
  EXPECT_THAT(run_op("matrix_nms", operands, attributes)[0],
              near(f32({3, 6}, {0, 9, 0, 0, 2, 1, 1, 7, 0, 0, 2, 2, 0, 4, 0, 0, 2, 2})));
  attributes.emplace_back("use_gaussian", true);
  EXPECT_THAT(run_op("matrix_nms", operands, attributes)[0],
              near(f32({3, 6}, {0, 9, 0, 0, 2, 1, 1, 7, 0, 0, 2, 2, 0, 4.852245, 0, 0, 2, 2})));
}

TEST(Suppression, AnOverlapAtTheThresholdIsAllowed) {
  EXPECT_THAT(run_op("nms", {{"x", boxes({3, 4})}}, {{"threshold", 0.5}})[0], near(i64({3}, {0, 1, 2})));
  EXPECT_THAT(run_op("nms", {{"x", boxes({3, 4})}}, {{"threshold", 0.4}})[0], near(i64({2}, {0, 2})));
  EXPECT_THAT(run_op("nms", {{"x", f32({2, 4}, {1, 1, 1, 1, 1, 1, 1, 1})}})[0], near(i64({2}, {0, 1})));
}

TEST(Suppression, RefusesPolygonsAndBoxesThatDoNotFit) {
  const auto error_for = [](const Shape& shape) {
    return error_of([&] {
      run_legacy_op("multiclass_nms3", {{"BBoxes", counting(shape)}, {"Scores", scores()}}, rules(0, -1, -1));
    });
  };
  EXPECT_THAT(error_for({1, 3, 8}), HasSubstr("polygons"));
  EXPECT_THAT(error_for({1, 2, 4}), HasSubstr("'bboxes' must have the shape"));
}

}  // namespace
}  // namespace pirogue::test
