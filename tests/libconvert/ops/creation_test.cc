#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Creation, FillConstantKeepsEveryDigit) {
  EXPECT_THAT(
      run_legacy_op(
          "fill_constant", {},
          {{"shape", Ints{1}}, {"dtype", 3}, {"value", 9007199254740992.0}, {"str_value", "9007199254740993"}})[0],
      near(i64({1}, {9007199254740993})));
}

TEST(Creation, SizesMayComeFromFeeds) {
  EXPECT_THAT(run_op("full_with_tensor", {{"value", f32({1}, {7})}, {"shape", i64({2}, {1, 2})}})[0],
              near(f32({1, 2}, {7, 7})));
  EXPECT_THAT(run_op("arange", {{"start", i64({}, {5})}, {"end", i64({}, {0})}, {"step", i64({}, {-2})}},
                     {{"dtype", DType::kInt64}})[0],
              near(i64({3}, {5, 3, 1})));
}

TEST(Creation, ShapeIsInt32AndShape64IsNot) {
  EXPECT_THAT(run_op("shape", {{"input", counting({4, 2})}})[0], near(tensor(DType::kInt32, {2}, {4, 2})));
  EXPECT_THAT(run_op("shape64", {{"input", counting({4, 2})}})[0], near(i64({2}, {4, 2})));
}

}  // namespace
}  // namespace pirogue::test
