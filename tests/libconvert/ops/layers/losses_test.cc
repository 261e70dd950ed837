#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Losses, CrossEntropyTakesHardSoftAndIgnoredLabels) {
  const Tensor scores = f32({2, 2}, {0, 0, 0, 1});
  EXPECT_THAT(run_op("cross_entropy_with_softmax", {{"input", scores}, {"label", i64({2, 1}, {-100, 1})}})[1],
              near(f32({2, 1}, {0, 0.313262})));
  EXPECT_THAT(run_op("cross_entropy_with_softmax", {{"input", scores}, {"label", f32({2, 2}, {1, 0, 0.5, 0.5})}},
                     {{"soft_label", true}})[1],
              near(f32({2, 1}, {0.693147, 0.813262})));
  EXPECT_THAT(run_legacy_op("cross_entropy", {{"X", f32({1, 2}, {0, 0.5})}, {"Label", i64({1}, {1})}}, {}, {"Y"})[0],
              near(f32({1}, {0.693147})));
  EXPECT_NE(
      error_of([&] { run_op("cross_entropy_with_softmax", {{"input", scores}, {"label", i64({2, 1}, {0, 2})}}); }),
      "no error");
}

TEST(Losses, NllLossAveragesByWeight) {
  EXPECT_THAT(run_op("nll_loss",
                     {{"input", counting({3, 2})}, {"label", i64({3}, {1, 0, -100})}, {"weight", f32({2}, {1, 3})}})[0],
              near(f32({}, {-1.25})));
}

TEST(Losses, BinaryOnesStayFinite) {
  const NamedTensors operands{{"input", f32({2}, {0, 0.5})}, {"label", f32({2}, {1, 0})}};
  EXPECT_THAT(run_op("bce_loss", operands)[0], near(f32({2}, {100, 0.693147})));
  EXPECT_THAT(run_op("log_loss", operands, {{"epsilon", 0.5}})[0], near(f32({2}, {0.693147, 0})));
  EXPECT_THAT(run_op("sigmoid_cross_entropy_with_logits",
                     {{"x", f32({3}, {-200, 0, 1})}, {"label", f32({3}, {1, 0, -100})}}, {{"normalize", true}})[0],
              near(f32({3}, {100, 0.346574, 0})));
}

TEST(Losses, OthersGiveTheirDefinedValues) {
  const Tensor label = f32({1, 2}, {0, 1});
  EXPECT_THAT(run_op("kldiv_loss", {{"x", f32({1, 2}, {-1, -3})}, {"label", label}})[0], near(f32({}, {1.5})));
  EXPECT_THAT(run_op("huber_loss", {{"input", f32({1, 2}, {0.5, 4})}, {"label", label}}, {{"delta", 1.0}})[0],
              near(f32({1, 2}, {0.125, 2.5})));
  EXPECT_THAT(run_op("label_smooth", {{"label", label}}, {{"epsilon", 0.2}})[0], near(f32({1, 2}, {0.1, 0.9})));
}

TEST(Losses, PositiveWeightsChangedTheirMeaningInPaddle3) {
  const char* name = "sigmoid_cross_entropy_with_logits";
  const Tensor x = f32({2}, {1, -2});
  const Tensor label = f32({2}, {0.25, 1});
  const Tensor weight = f32({2}, {3, 2});
  EXPECT_THAT(run_op(name, {{"x", x}, {"label", label}, {"pos_weight", weight}})[0],
              near(f32({2}, {1.68979, 4.25386})));
  EXPECT_THAT(run_legacy_op(name, {{"X", x}, {"Label", label}, {"pos_weight", weight}})[0],
              near(f32({2}, {1.68979, 2.25386})));
}

TEST(Losses, Margins) {
  const Tensor x = f32({3, 1}, {2, 0.5, 3});
  const Tensor label = f32({3, 1}, {1, 1, 0});
  EXPECT_THAT(run_op("hinge_loss", {{"logits", x}, {"labels", label}})[0], near(f32({3, 1}, {0, 0.5, 4})));
  EXPECT_THAT(run_legacy_op("modified_huber_loss", {{"X", x}, {"Y", label}})[0], near(f32({3, 1}, {0, 0.25, 12})));
  EXPECT_THAT(run_op("identity_loss", {{"x", x}}, {{"reduction", 0}})[0], near(f32({}, {5.5})));
}

TEST(Losses, Rankings) {
  EXPECT_THAT(
      run_legacy_op("rank_loss", {{"Label", f32({1}, {1})}, {"Left", f32({1, 1}, {3})}, {"Right", f32({1}, {2})}})[0],
      near(f32({1}, {0.313262})));
  EXPECT_THAT(run_legacy_op("bpr_loss", {{"X", counting({1, 3})}, {"Label", i64({1, 1}, {1})}}, {}, {"Y"})[0],
              near(f32({1, 1}, {0.813262})));
  EXPECT_THAT(run_legacy_op("teacher_student_sigmoid_loss",
                            {{"X", f32({3, 1}, {1, 1, 1})}, {"Label", f32({3, 1}, {-2, -1, 1.5})}}, {}, {"Y"})[0],
              near(f32({3, 1}, {1.313262, 0.313262, 1.126523})));
}

TEST(Losses, HierarchicalSigmoidFollowsEitherTree) {
  NamedTensors operands{{"x", f32({1, 2}, {1, 2})}, {"label", i64({1}, {0})}, {"w", f32({2, 2}, {1, 0, 0, 1})}};
  EXPECT_THAT(run_op("hsigmoid_loss", operands, {{"num_classes", 3}})[0], near(f32({1, 1}, {1.006409})));
  operands.insert(operands.end(), {{"path", i64({1, 3}, {1, -1, 0})}, {"code", i64({1, 3}, {1, 0, 1})}});
  EXPECT_THAT(run_op("hsigmoid_loss", operands)[0], near(f32({1, 1}, {1.513222})));
}

}  // namespace
}  // namespace pirogue::test
