#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Bits, ShiftsPastTheWidthLoseEveryBit) {
  const auto i8 = [](const std::vector<double>& elements) { return tensor(DType::kInt8, {5}, elements); };
  const NamedTensors operands{{"x", i8({-8, -8, -8, 9, -8})}, {"y", i8({1, 8, -1, 7, 0})}};
  EXPECT_THAT(run_op("bitwise_left_shift", operands)[0], near(i8({-16, 0, 0, -128, -8})));
  EXPECT_THAT(run_op("bitwise_right_shift", operands)[0], near(i8({-4, -1, -1, 0, -8})));
  EXPECT_THAT(run_op("bitwise_right_shift", operands, {{"is_arithmetic", false}})[0], near(i8({124, 0, 0, 0, -8})));
  EXPECT_THAT(run_op("bitwise_right_shift", {{"x", i64({1}, {-8})}, {"y", i64({3}, {1, 64, 0})}},
                     {{"is_arithmetic", false}})[0],
              near(i64({3}, {INT64_MAX - 3, 0, -8})));
  const auto u8 = [](const std::vector<double>& elements) { return tensor(DType::kUint8, {2}, elements); };
  EXPECT_THAT(run_op("bitwise_right_shift", {{"x", u8({200, 200})}, {"y", u8({1, 8})}})[0], near(u8({100, 0})));
  EXPECT_THAT(run_op("bitwise_not", {{"x", u8({0, 200})}})[0], near(u8({255, 55})));
  EXPECT_THAT(run_op("bitwise_not", {{"x", booleans({2}, {0, 1})}})[0], near(booleans({2}, {1, 0})));
  EXPECT_THAT(error_of([] { run_op("bitwise_left_shift", {{"x", counting({1})}, {"y", counting({1})}}); }),
              testing::HasSubstr("only integers"));
}

TEST(Bits, SignsAreCopied) {
  EXPECT_THAT(run_op("copysign", {{"x", f32({2}, {1, -2})}, {"y", f32({2}, {-0.0, 3})}})[0], near(f32({2}, {-1, 2})));
  EXPECT_THAT(run_op("copysign", {{"x", i64({2}, {1, -2})}, {"y", i64({2}, {-1, 0})}})[0], near(i64({2}, {-1, 2})));
}

TEST(Bits, NextAfterTakesOneStep) {
  const NamedTensors operands{{"x", f32({8}, {0, 1, 1, -1, INFINITY, 1, NAN, 1})},
                              {"y", f32({8}, {-1, 2, 0, 0, 0, 1, 1, NAN})}};
  EXPECT_THAT(run_op("nextafter", operands)[0],
              near(f32({8}, {-0x1p-149, 1 + 0x1p-23, 1 - 0x1p-24, 0x1p-24 - 1, 0x1.fffffep127, 1, NAN, NAN}), 0));
}

}  // namespace
}  // namespace pirogue::test
