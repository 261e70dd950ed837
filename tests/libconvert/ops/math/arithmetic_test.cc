#include <cmath>

#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::HasSubstr;

TEST(Arithmetic, OperandsBroadcast) {
  EXPECT_THAT(run_op("subtract", {{"x", counting({2, 1})}, {"y", f32({3}, {10, 20, 30})}})[0],
              near(f32({2, 3}, {-10, -20, -30, -9, -19, -29})));
  EXPECT_THAT(error_of([] { run_op("add", {{"x", counting({2})}, {"y", counting({3})}}); }),
              HasSubstr("[2] and [3] do not broadcast"));
}

TEST(Arithmetic, LegacyAxisPlacesTheSmallerOperand) {
  EXPECT_THAT(
      run_legacy_op("elementwise_add", {{"X", counting({2, 2, 2})}, {"Y", f32({2}, {10, 20})}}, {{"axis", 1}})[0],
      near(f32({2, 2, 2}, {10, 11, 22, 23, 14, 15, 26, 27})));
}

TEST(Arithmetic, IntegerDivisionFloorsAndRefusesZero) {
  const NamedTensors operands{{"x", i64({2}, {-7, 7})}, {"y", i64({2}, {2, -2})}};
  EXPECT_THAT(run_op("floor_divide", operands)[0], near(i64({2}, {-4, -4})));
  EXPECT_THAT(run_op("remainder", operands)[0], near(i64({2}, {1, -1})));
  EXPECT_THAT(error_of([] { run_op("floor_divide", {{"x", i64({1}, {5})}, {"y", i64({1}, {0})}}); }),
              HasSubstr("pd_op.floor_divide: cannot divide the integer 5 by zero"));
}

TEST(Arithmetic, AProgramKeepsTheMeaningOfItsRelease) {
  const NamedTensors operands{{"x", f32({2}, {1e-9, NAN})}, {"y", f32({2}, {0, 1})}};
  EXPECT_THAT(run_op("equal", operands)[0], near(booleans({2}, {1, 0})));
  EXPECT_THAT(run_op("equal", operands, {}, ir::Semantics::kFrom31)[0], near(booleans({2}, {0, 0})));
  EXPECT_THAT(run_op("maximum", operands)[0], near(f32({2}, {1e-9, 1})));
  EXPECT_THAT(run_op("maximum", operands, {}, ir::Semantics::kFrom31)[0], near(f32({2}, {1e-9, NAN})));
}

TEST(Arithmetic, ScaleAddsItsBiasLastUnlessToldOtherwise) {
  const NamedTensors x{{"X", f32({1}, {3})}};
  EXPECT_THAT(run_legacy_op("scale", x, {{"scale", 2.0}, {"bias", 1.0}})[0], near(f32({1}, {7})));
  EXPECT_THAT(run_legacy_op("scale", x, {{"scale", 2.0}, {"bias", 1.0}, {"bias_after_scale", false}})[0],
              near(f32({1}, {8})));
}

TEST(Arithmetic, AnOpenBoundOfClipDoesNotWrapAnInteger) {
  EXPECT_THAT(run_op("clip", {{"x", i64({2}, {-5, 9})}}, {{"min", 0.0}, {"max", 3.4e38}})[0], near(i64({2}, {0, 9})));
}

TEST(Arithmetic, BitwiseOpsTakeIntegersAndBooleans) {
  const NamedTensors operands{{"x", i64({1}, {12})}, {"y", i64({1}, {10})}};
  EXPECT_THAT(run_op("bitwise_and", operands)[0], near(i64({1}, {8})));
  EXPECT_THAT(run_op("bitwise_or", operands)[0], near(i64({1}, {14})));
  EXPECT_THAT(run_op("bitwise_xor", operands)[0], near(i64({1}, {6})));
  EXPECT_THAT(run_op("bitwise_not", operands)[0], near(i64({1}, {-13})));
  EXPECT_THAT(run_op("bitwise_not", {{"x", booleans({2}, {0, 1})}})[0], near(booleans({2}, {1, 0})));
  EXPECT_THAT(error_of([&] { run_op("bitwise_not", {{"x", counting({1})}}); }),
              testing::HasSubstr("take integers and booleans"));
}

TEST(Arithmetic, FindsValuesThatAreNotFinite) {
  const Tensor x = f32({3}, {1, NAN, -INFINITY});
  EXPECT_THAT(run_op("isnan", {{"x", x}})[0], near(booleans({3}, {0, 1, 0})));
  EXPECT_THAT(run_op("isinf", {{"x", x}})[0], near(booleans({3}, {0, 0, 1})));
  EXPECT_THAT(run_op("isfinite", {{"x", x}})[0], near(booleans({3}, {1, 0, 0})));
  EXPECT_THAT(run_legacy_op("isnan", {{"X", x}})[0], near(booleans({1}, {1})));
  EXPECT_THAT(run_legacy_op("isfinite", {{"X", x}})[0], near(booleans({1}, {0})));
}

TEST(Arithmetic, ComparesWithinATolerance) {
  const NamedTensors operands{{"Input", f32({3}, {10.5, 12, NAN})}, {"Other", f32({3}, {10, 10, NAN})}};
  EXPECT_THAT(run_legacy_op("isclose", operands, {{"rtol", "0.1"}})[0], near(booleans({3}, {1, 0, 0})));
  EXPECT_THAT(run_legacy_op("allclose", operands, {{"atol", "2"}, {"equal_nan", true}})[0], near(booleans({}, {1})));
  EXPECT_THAT(run_op("equal_all", {{"x", counting({2})}, {"y", counting({2})}})[0], near(booleans({}, {1})));
  EXPECT_THAT(run_op("equal_all", {{"x", counting({2})}, {"y", counting({3})}})[0], near(booleans({}, {0})));
}

TEST(Arithmetic, IncrementsAndInterpolates) {
  EXPECT_THAT(run_legacy_op("increment", {{"X", i64({1}, {5})}}, {{"step", 2.0}})[0], near(i64({1}, {7})));
  EXPECT_THAT(run_op("lerp", {{"x", counting({2})}, {"y", f32({1}, {5})}, {"weight", f32({}, {0.25})}})[0],
              near(f32({2}, {1.25, 2})));
}

TEST(Arithmetic, FmaxAndFminPassOverNan) {
  const NamedTensors operands{{"x", f32({4}, {NAN, 1, 0, -2})}, {"y", f32({4}, {3, NAN, 4, -5})}};
  EXPECT_THAT(run_op("fmax", operands)[0], near(f32({4}, {3, 1, 4, -2})));
  EXPECT_THAT(run_op("fmin", operands)[0], near(f32({4}, {3, 1, 0, -5})));
  EXPECT_THAT(run_op("heaviside", operands)[0], near(f32({4}, {0, 1, 4, 0})));
  EXPECT_THAT(run_legacy_op("minus", {{"X", f32({1}, {5})}, {"Y", f32({1}, {2})}})[0], near(f32({1}, {3})));
}

TEST(Arithmetic, TruncatedDivisionRoundsTowardsZero) {
  EXPECT_THAT(run_op("trunc_divide", {{"x", f32({2}, {7, -7})}, {"y", f32({}, {2})}})[0], near(f32({2}, {3, -3})));
  EXPECT_THAT(run_op("trunc_divide", {{"x", i64({2}, {7, -7})}, {"y", i64({}, {2})}})[0], near(i64({2}, {3, -3})));
}

}  // namespace
}  // namespace pirogue::test
