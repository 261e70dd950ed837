#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Accuracy, AnyGuessOfARowMayBeRight) {
  const auto score = [](int64_t label) {
    return run_op(
        "accuracy",
        {{"x", counting({2, 2})}, {"indices", i64({2, 2}, {4, 1, 0, 2})}, {"label", i64({2, 1}, {1, label})}});
  };
  EXPECT_THAT(score(3), ElementsAre(near(f32({}, {0.5})), near(tensor(DType::kInt32, {}, {1})),
                                    near(tensor(DType::kInt32, {}, {2}))));
  EXPECT_THAT(error_of([&] { score(-1); }), HasSubstr("a label cannot be -1"));
}

TEST(Accuracy, AucForgetsTheBatchThatLeavesItsWindow) {
  const Tensor before = i64({5}, {3, 1, 3, 1, 7});
  NamedTensors operands{
      {"x", f32({3, 1}, {1, 0.5, 0.2})}, {"label", i64({3, 1}, {1, 1, 0})}, {"stat_pos", before}, {"stat_neg", before}};
  EXPECT_THAT(run_op("auc", operands, {{"num_thresholds", 1}}),
              ElementsAre(near(tensor(DType::kFloat64, {}, {0.75})), near(i64({5}, {1, 1, 1, 1, 8})),
                          near(i64({5}, {1, 0, 1, 0, 8}))));
  EXPECT_THAT(error_of([&] { run_op("auc", operands, {{"num_thresholds", 2}}); }), HasSubstr("must be 7 of int64"));
  operands[0].second = counting({3, 1});
  EXPECT_THAT(error_of([&] { run_op("auc", operands, {{"num_thresholds", 1}}); }), HasSubstr("cannot be 2"));
}

TEST(Accuracy, OldFilesKeepTheWindowAsAQueue) {
  const NamedTensors inputs{{"Predict", f32({2, 1}, {1, 0})},
                            {"Label", i64({2, 1}, {1, 0})},
                            {"StatPos", i64({2, 2}, {9, 9, 1, 0})},
                            {"StatNeg", i64({2, 2}, {9, 9, 0, 0})}};
  EXPECT_THAT(run_legacy_op("auc", inputs, {{"num_thresholds", 1}, {"slide_steps", 2}}, {"AUC", "StatPosOut"}),
              ElementsAre(near(tensor(DType::kFloat64, {}, {0.75})), near(i64({2, 2}, {1, 0, 0, 1}))));
}

}  // namespace
}  // namespace pirogue::test
