#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Quantization, TheRoundTypeDecidesHalvesAndTheLowestLevel) {
  const NamedTensors operands{{"X", f32({3}, {-9, 0.25, 9})}, {"InScale", f32({1}, {0.5})}};
  const auto levels = [&](int round_type) {
    return run_legacy_op("fake_quantize_moving_average_abs_max", operands,
                         {{"is_test", true}, {"bit_length", 2}, {"round_type", round_type}})[0];
  };
  EXPECT_THAT(levels(0), near(f32({3}, {-2, 0, 1})));
  EXPECT_THAT(levels(1), near(f32({3}, {-1, 1, 1})));
}

TEST(Quantization, TrainingAveragesTheScale) {
  const NamedTensors inputs{
      {"X", f32({2}, {-5, 1})}, {"InScale", f32({1}, {9})}, {"InState", f32({1}, {2})}, {"InAccum", f32({1}, {2})}};
  EXPECT_THAT(
      run_legacy_op("fake_quantize_moving_average_abs_max", inputs, {{"moving_rate", 0.5}, {"bit_length", 3}},
                    {"Out", "OutScale", "OutState", "OutAccum"}),
      testing::ElementsAre(near(f32({2}, {-3, 1})), near(f32({1}, {3})), near(f32({1}, {2})), near(f32({1}, {6}))));
}

TEST(Quantization, ARangeFallsWhenItsPeakLeavesTheWindow) {
  const auto scale = [](int64_t step) {
    return run_op("legacy.fake_quantize_range_abs_max",
                  {{"x", f32({1}, {-1})},
                   {"in_scale", f32({1}, {5})},
                   {"iter", i64({1}, {step})},
                   {"in_scales", f32({2}, {5, 3})}},
                  {{"window_size", 2}})[1];
  };
  EXPECT_THAT(scale(3), near(f32({1}, {5})));
  EXPECT_THAT(scale(4), near(f32({1}, {3})));
}

TEST(Quantization, LogarithmicLevelsHaveASignBit) {
  EXPECT_THAT(run_op("dequantize_log", {{"x", tensor(DType::kInt8, {3}, {5, -126, -1})}, {"dict", counting({128})}})[0],
              near(f32({3}, {5, -2, -127})));
}

TEST(Quantization, AbsMaxFindsItsScales) {
  const NamedTensors x{{"x", f32({2, 2}, {0.9, -3, 0, 0})}};
  EXPECT_THAT(run_op("fake_quantize_abs_max", x, {{"bit_length", 3}})[0], near(f32({2, 2}, {1, -3, 0, 0})));
  EXPECT_THAT(run_op("fake_channel_wise_quantize_dequantize_abs_max", x, {{"bit_length", 3}}),
              testing::ElementsAre(near(f32({2, 2}, {1, -3, 0, 0})), near(f32({2}, {3, 0}))));
}

TEST(Quantization, TheLegacyLinearRangeFollowsTheBitLength) {
  const NamedTensors operands{{"X", f32({2}, {1, 7})}, {"Scale", f32({2}, {7, 2})}, {"ZeroPoint", i64({2}, {0, 0})}};
  EXPECT_THAT(run_legacy_op("quantize_linear", operands, {{"bit_length", 4}}, {"Y"})[0], near(f32({2}, {1, 7})));
  EXPECT_THAT(run_legacy_op("dequantize_linear", operands, {{"bit_length", 4}}, {"Y"})[0], near(f32({2}, {1, 2})));
}

TEST(Quantization, AProductIsDequantizedByBothScales) {
  EXPECT_THAT(run_op("fake_channel_wise_dequantize_max_abs",
                     {{"x", f32({1, 2}, {21, 42})}, {"scales", f32({2}, {1, 2})}, {"scales", f32({1}, {5})}},
                     {{"quant_bits", Ints{3, 4}}})[0],
              near(f32({1, 2}, {5, 20})));
  EXPECT_THAT(run_op("dequantize_abs_max", {{"x", tensor(DType::kInt8, {1}, {-127})}, {"scale", f32({1}, {2})}},
                     {{"max_range", 127.0}})[0],
              near(f32({1}, {-2})));
}

}  // namespace
}  // namespace pirogue::test
