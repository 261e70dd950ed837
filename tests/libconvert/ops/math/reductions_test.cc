#include <cmath>

#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::HasSubstr;

TEST(Reductions, TakeAnySetOfAxes) {
  const NamedTensors x{{"x", counting({2, 2, 2})}};
  EXPECT_THAT(run_op("sum", x, {{"axis", Ints{0, -1}}})[0], near(f32({2}, {10, 18})));
  EXPECT_THAT(run_op("max", x, {{"axis", Ints{0}}, {"keepdim", true}})[0], near(f32({1, 2, 2}, {4, 5, 6, 7})));
  EXPECT_THAT(run_op("mean", x, {{"axis", Ints{}}})[0], near(f32({}, {3.5})));
}

TEST(Reductions, TheLegacyFlagOverridesTheAxes) {
  EXPECT_THAT(run_legacy_op("reduce_sum", {{"X", counting({2, 2})}}, {{"dim", Ints{0}}, {"reduce_all", true}})[0],
              near(f32({}, {6})));
}

TEST(Reductions, AnEmptyShardAddsNothingToAnIntegerMaximum) {
  EXPECT_THAT(run_op("max", {{"x", tensor(DType::kInt32, {2}, {-9, -3})}})[0], near(tensor(DType::kInt32, {}, {-3})));
}

TEST(Reductions, ArgmaxGivesTheFirstOfEquals) {
  EXPECT_THAT(run_op("argmax", {{"x", f32({2, 3}, {1, 5, 5, 7, 0, 7})}}, {{"axis", 1}})[0], near(i64({2}, {1, 0})));
}

TEST(Reductions, CumsumCanBeExclusiveAndReversed) {
  EXPECT_THAT(run_op("cumsum", {{"x", i64({3}, {1, 2, 3})}}, {{"exclusive", true}, {"reverse", true}})[0],
              near(i64({3}, {5, 3, 0})));
}

TEST(Reductions, CumprodStartsFromOne) {
  EXPECT_THAT(run_op("cumprod", {{"x", f32({3}, {2, 3, 4})}}, {{"dim", 0}, {"exclusive", true}})[0],
              near(f32({3}, {1, 2, 6})));
}

TEST(Reductions, LogsumexpDoesNotOverflow) {
  EXPECT_THAT(run_op("logsumexp", {{"x", f32({2}, {1000, 1000})}})[0], near(f32({}, {1000.693147})));
}

TEST(Reductions, NormsOfEachOrder) {
  const NamedTensors x{{"x", f32({1, 3}, {3, 0, -4})}};
  for (const auto& [order, norm] :
       {std::pair{0.0, 2.0}, {1, 7}, {2, 5}, {3, 4.497941}, {HUGE_VAL, 4}, {-HUGE_VAL, 0}}) {
    EXPECT_THAT(run_op("p_norm", x, {{"porder", order}})[0], near(f32({1}, {norm}))) << order;
  }
  EXPECT_THAT(run_op("frobenius_norm", x, {{"reduce_all", true}})[0], near(f32({}, {5})));
  EXPECT_THAT(run_op("l1_norm", x)[0], near(f32({}, {7})));
  EXPECT_THAT(run_op("squared_l2_norm", x)[0], near(f32({1}, {25})));
  EXPECT_THAT(run_op("norm", x, {{"axis", 1}})[0], near(f32({1, 3}, {0.6, 0, -0.8})));
  EXPECT_THAT(run_op("clip_by_norm", x, {{"max_norm", 2.5}})[0], near(f32({1, 3}, {1.5, 0, -2})));
}

TEST(Reductions, ReduceAsUndoesABroadcast) {
  EXPECT_THAT(run_op("reduce_as", {{"x", counting({2, 2, 2})}, {"target", counting({2, 1})}})[0],
              near(f32({2, 1}, {10, 18})));
  EXPECT_THAT(error_of([] { run_op("reduce_as", {{"x", counting({4})}, {"target", counting({2})}}); }),
              HasSubstr("cannot be reduced"));
}

TEST(Reductions, VarianceTakesItsCorrectionFromTheCount) {
  const NamedTensors x{{"x", f32({3, 2}, {1, 2, 3, 5, 4, 1})}};
  EXPECT_THAT(run_op("var", x, {{"keepdim", true}, {"correction", 2.5}})[0], near(f32({1, 1}, {3.80952})));
  EXPECT_THAT(run_op("std", x, {{"axis", Ints{1}}})[0], near(f32({3}, {0.70711, 1.41421, 2.12132})));
}

TEST(Reductions, DistancesAndLimitsOnNorms) {
  const Tensor x = f32({2, 2}, {3, 4, 0, 1});
  EXPECT_THAT(run_op("dist", {{"x", x}, {"y", f32({2}, {0, 1})}}, {{"p", 1.0}})[0], near(f32({}, {6})));
  EXPECT_THAT(run_op("renorm", {{"x", x}}, {{"p", 2.0}, {"axis", 0}, {"max_norm", 2.0}})[0],
              near(f32({2, 2}, {1.2, 1.6, 0, 1})));
}

}  // namespace
}  // namespace pirogue::test
