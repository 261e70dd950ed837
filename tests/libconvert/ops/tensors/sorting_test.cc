#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;

TEST(Sorting, EqualEntriesKeepTheirOrder) {
  EXPECT_THAT(run_op("argsort", {{"x", f32({4}, {1, 3, 1, 2})}}, {{"descending", true}}),
              ElementsAre(near(f32({4}, {3, 2, 1, 1})), near(i64({4}, {1, 3, 0, 2}))));
}

TEST(Sorting, TopKTakesEitherEnd) {
  const Tensor x = f32({2, 3}, {5, 9, 7, 6, 2, 4});
  EXPECT_THAT(run_legacy_op("top_k", {{"X", x}}, {{"k", 2}}, {"Out", "Indices"}),
              ElementsAre(near(f32({2, 2}, {9, 7, 6, 4})), near(i64({2, 2}, {1, 2, 0, 2}))));
  EXPECT_THAT(run_op("topk", {{"x", x}, {"k", i64({}, {1})}}, {{"axis", 0}, {"largest", false}}),
              ElementsAre(near(f32({1, 3}, {5, 2, 4})), near(i64({1, 3}, {0, 1, 1}))));
  EXPECT_THAT(error_of([&] { run_op("topk", {{"x", x}}, {{"k", 4}}); }), testing::HasSubstr("k = 4 is out of range"));
}

TEST(Sorting, KthValueCountsFromOne) {
  EXPECT_THAT(run_op("kthvalue", {{"x", f32({1, 3}, {5, 9, 7})}}, {{"k", 2}}),
              ElementsAre(near(f32({1}, {7})), near(i64({1}, {2}))));
}

TEST(Sorting, SearchFindsEitherSideOfEqualEntries) {
  const NamedTensors operands{{"sorted_sequence", f32({5}, {1, 3, 3, 5, 7})},
                              {"values", f32({4}, {0, 3, 8, -std::numeric_limits<double>::infinity()})}};
  EXPECT_THAT(run_op("searchsorted", operands)[0], near(i64({4}, {0, 1, 5, 5})));
  EXPECT_THAT(run_op("searchsorted", operands, {{"right", true}})[0], near(i64({4}, {0, 3, 5, 5})));
}

}  // namespace
}  // namespace pirogue::test
