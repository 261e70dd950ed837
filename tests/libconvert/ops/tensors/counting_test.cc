#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Counting, UniqueSortsOrKeepsTheFirstOrder) {
  const Tensor x = i64({5}, {7, 3, 3, 7, 5});
  EXPECT_THAT(run_op("unique", {{"x", x}}, {{"return_index", true}, {"return_counts", true}}),
              ElementsAre(near(i64({3}, {3, 5, 7})), near(i64({3}, {1, 4, 0})), near(i64({5}, {2, 0, 0, 2, 1})),
                          near(i64({3}, {2, 1, 2}))));
  EXPECT_THAT(run_legacy_op("unique_with_counts", {{"X", x}}, {{"dtype", 3}}, {"Out", "Index", "Count"}),
              ElementsAre(near(i64({3}, {7, 3, 5})), near(i64({5}, {0, 1, 1, 0, 2})), near(i64({3}, {2, 2, 1}))));
  EXPECT_THAT(run_op("unique_consecutive", {{"x", x}}, {{"return_counts", true}}),
              ElementsAre(near(i64({4}, {7, 3, 7, 5})), near(i64({4}, {1, 2, 1, 1}))));
}

TEST(Counting, UniqueComparesWholeSlices) {
  EXPECT_THAT(run_op("unique", {{"x", f32({2, 3}, {1, 1, 1, 5, 4, 5})}}, {{"axis", Ints{-1}}})[0],
              near(f32({2, 2}, {1, 1, 4, 5})));
  EXPECT_THAT(run_op("unique", {{"x", f32({4}, {NAN, 1, NAN, 1})}})[1], near(i64({4}, {1, 0, 2, 0})));
}

TEST(Counting, BincountGrowsWithItsData) {
  const Tensor x = i64({3}, {2, 0, 2});
  EXPECT_THAT(run_op("bincount", {{"x", x}}, {{"minlength", 4}})[0], near(i64({4}, {1, 0, 2, 0})));
  EXPECT_THAT(run_op("bincount", {{"x", x}, {"weights", f32({3}, {1, 2, 4})}})[0], near(f32({3}, {2, 0, 5})));
  EXPECT_THAT(error_of([] { run_op("bincount", {{"x", i64({2}, {1, -3})}}); }), HasSubstr("-3"));
  EXPECT_THAT(error_of([] { run_op("bincount", {{"x", i64({1}, {-3})}}); }), HasSubstr("-3"));
}

TEST(Counting, AHistogramIncludesItsUpperEdge) {
  const Tensor x = f32({3}, {1, 2, 4});
  EXPECT_THAT(run_op("histogram", {{"input", x}}, {{"bins", 2}, {"min", 0.0}, {"max", 2.0}})[0],
              near(i64({2}, {0, 2})));
  EXPECT_THAT(run_op("histogram", {{"input", x}, {"weight", f32({3}, {1, 2, 3})}}, {{"bins", 2}, {"density", true}})[0],
              near(f32({2}, {1. / 3, 1. / 3})));
  EXPECT_THAT(error_of([] { run_op("histogram", {{"input", f32({3}, {1, NAN, 2})}}); }), HasSubstr("cannot be nan"));
}

}  // namespace
}  // namespace pirogue::test
