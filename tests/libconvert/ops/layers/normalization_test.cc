#include <cmath>

#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Normalization, SoftmaxStopsSixtyFourBelowTheLargest) {
  const Tensor result = run_op("softmax", {{"x", f32({2}, {0, -INFINITY})}})[0];
  EXPECT_NEAR(result.elements<double>()[1] / std::exp(-64), 1, 1e-5);
}

TEST(Normalization, BatchNormUsesItsStatisticsInInference) {
  const NamedTensors operands{{"x", f32({1, 2}, {3, 3})},
                              {"mean", f32({2}, {1, 2})},
                              {"variance", f32({2}, {4, 1})},
                              {"scale", f32({2}, {1, 5})},
                              {"bias", f32({2}, {0, 1})}};
  EXPECT_THAT(run_op("batch_norm", operands, {{"is_test", true}, {"epsilon", 0.0}})[0], near(f32({1, 2}, {1, 6})));
}

TEST(Normalization, BatchNormUpdatesItsStatisticsInTraining) {
  const NamedTensors inputs{{"X", f32({2, 1}, {2, 6})}, {"Mean", f32({1}, {8})}, {"Variance", f32({1}, {0})}};
  for (const char* type : {"batch_norm", "sync_batch_norm"}) {
    EXPECT_THAT(run_legacy_op(type, inputs, {{"momentum", 0.75}}, {"Y", "MeanOut", "VarianceOut", "SavedVariance"}),
                testing::ElementsAre(near(f32({2, 1}, {-1, 1})), near(f32({1}, {7})), near(f32({1}, {1})),
                                     near(f32({1}, {0.5}))));
  }
}

TEST(Normalization, LayerNormAlsoGivesItsMoments) {
  EXPECT_THAT(run_op("layer_norm", {{"x", f32({2, 2}, {1, 3, 10, 4})}}, {{"epsilon", 0.0}}),
              testing::ElementsAre(near(f32({2, 2}, {-1, 1, 1, -1})), near(f32({2}, {2, 7})), near(f32({2}, {1, 9}))));
}

TEST(Normalization, GroupNormJoinsNeighbouringChannels) {
  EXPECT_THAT(run_op("group_norm", {{"x", f32({1, 4, 1}, {1, 3, 10, 4})}}, {{"epsilon", 0.0}, {"groups", 2}})[0],
              near(f32({1, 4, 1}, {-1, 1, 1, -1})));
}

TEST(Normalization, OldDropoutScalesInInference) {
  EXPECT_THAT(run_legacy_op("dropout", {{"X", f32({1}, {10})}}, {{"dropout_prob", 0.25}, {"is_test", 1}})[0],
              near(f32({1}, {7.5})));
}

TEST(Normalization, AffineChannelFollowsItsLayout) {
  const NamedTensors operands{{"x", counting({1, 2, 2})}, {"scale", f32({2}, {1, 10})}, {"bias", f32({2}, {1, 0})}};
  EXPECT_THAT(run_op("affine_channel", operands, {{"data_layout", "NCHW"}})[0], near(f32({1, 2, 2}, {1, 2, 20, 30})));
  EXPECT_THAT(run_op("affine_channel", operands)[0], near(f32({1, 2, 2}, {1, 10, 3, 30})));
}

TEST(Normalization, LrnSumsNeighbouringChannels) {
  EXPECT_THAT(run_op("lrn", {{"x", f32({1, 3, 1, 1}, {1, 2, 3})}}, {{"n", 3}, {"alpha", 1.0}, {"beta", 1.0}})[0],
              near(f32({1, 3, 1, 1}, {1.0 / 7, 0.125, 0.2})));
}

}  // namespace
}  // namespace pirogue::test
