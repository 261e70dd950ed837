#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(OrderStatistics, MediansSkipOrSpreadNan) {
  const NamedTensors x{{"x", f32({3, 4}, {1, NAN, 3, 2, 4, 1, 2, 9, NAN, NAN, NAN, NAN})}};
  EXPECT_THAT(run_op("nanmedian", x, {{"axis", Ints{1}}, {"keepdim", false}}),
              ElementsAre(near(f32({3}, {2, 3, NAN})), near(i64({3, 2}, {3, 3, 2, 0, -1, -1}))));
  EXPECT_THAT(run_op("median", x, {{"axis", Ints{1}}, {"mode", "min"}}),
              ElementsAre(near(f32({3}, {NAN, 2, NAN})), near(i64({3}, {1, 2, 0}))));
  EXPECT_THAT(run_op("median", {{"x", f32({0}, {})}})[0], near(f32({}, {NAN})));
  EXPECT_THAT(error_of([&] { run_op("median", x, {{"axis", Ints{2}}}); }), HasSubstr("axis 2"));
}

TEST(OrderStatistics, TheModeIsTheSmallestOfTheMostFrequent) {
  EXPECT_THAT(run_op("mode", {{"x", i64({5}, {7, 3, 1, 3, 7})}}), ElementsAre(near(i64({}, {3})), near(i64({}, {3}))));
}

TEST(OrderStatistics, RunningExtremesPreferTheLatest) {
  const NamedTensors x{{"x", f32({5}, {2, 1, 2, NAN, 5})}};
  EXPECT_THAT(run_op("cummax", x), ElementsAre(near(f32({5}, {2, 2, 2, NAN, NAN})), near(i64({5}, {0, 0, 2, 3, 3}))));
  EXPECT_THAT(run_op("cummin", x)[1], near(i64({5}, {0, 1, 1, 3, 3})));
}

TEST(OrderStatistics, LogcumsumexpKeepsSmallEarlyEntries) {
  EXPECT_THAT(run_op("logcumsumexp", {{"x", f32({5}, {-INFINITY, -INFINITY, 0, 0, 1000})}})[0],
              near(f32({5}, {-INFINITY, -INFINITY, 0, 0.693147, 1000})));
}

}  // namespace
}  // namespace pirogue::test
