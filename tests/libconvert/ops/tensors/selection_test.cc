#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Selection, NonzeroListsCoordinates) {
  EXPECT_THAT(run_legacy_op("where_index", {{"Condition", f32({2, 3}, {0, 0.5, 0, NAN, 0, -1})}})[0],
              near(i64({3, 2}, {0, 1, 1, 0, 1, 2})));
  EXPECT_THAT(run_op("nonzero", {{"condition", f32({2, 0}, {})}})[0], near(i64({0, 2}, {})));
  EXPECT_THAT(run_op("nonzero", {{"condition", f32({}, {1})}})[0], near(i64({1, 0}, {})));
}

TEST(Selection, MasksBroadcast) {
  NamedTensors operands{{"x", counting({2, 2})}, {"mask", booleans({2}, {0, 1})}, {"value", f32({}, {9})}};
  EXPECT_THAT(run_op("masked_select", operands)[0], near(f32({2}, {1, 3})));
  EXPECT_THAT(run_op("masked_fill", operands)[0], near(f32({2, 2}, {0, 9, 2, 9})));
  operands[1].second = booleans({3}, {0, 1, 1});
  EXPECT_THAT(error_of([&] { run_op("masked_select", operands); }), HasSubstr("do not broadcast"));
}

TEST(Selection, EachEntryMayHaveItsOwnRepeats) {
  const auto repeated = [](const Tensor& repeats) {
    return run_legacy_op("repeat_interleave", {{"X", counting({3})}, {"RepeatsTensor", repeats}})[0];
  };
  EXPECT_THAT(repeated(i64({3}, {2, 0, 1})), near(f32({3}, {0, 0, 2})));
  EXPECT_THAT(error_of([&] { repeated(i64({3}, {2, -1, 1})); }), HasSubstr("cannot repeat -1 times"));
}

TEST(Selection, MultiplexTakesEachRowFromOneInput) {
  const auto chosen = [](int64_t first) {
    return run_op(
        "multiplex",
        {{"inputs", f32({2, 1}, {1, 2})}, {"inputs", f32({2, 1}, {3, 4})}, {"index", i64({2, 1}, {first, 0})}})[0];
  };
  EXPECT_THAT(chosen(1), near(f32({2, 1}, {3, 2})));
  EXPECT_THAT(error_of([&] { chosen(-1); }), HasSubstr("-1"));
}

TEST(Selection, TrianglesListTheirPlaces) {
  EXPECT_THAT(run_op("tril_indices", {}, {{"rows", 2}, {"cols", 3}}),
              ElementsAre(near(i64({2, 3}, {0, 1, 1, 0, 0, 1}))));
  EXPECT_THAT(run_op("triu_indices", {}, {{"row", 2}, {"col", 3}, {"offset", 2}})[0], near(i64({2, 1}, {0, 2})));
}

TEST(Selection, NumericsAreCountedOrRefused) {
  EXPECT_THAT(run_op("check_numerics", {{"tensor", f32({3}, {1, 0, 5})}}),
              testing::ElementsAre(near(i64({3}, {0, 0, 1})), near(f32({3}, {5, 0, 2}))));
  EXPECT_THAT(error_of([] { run_op("check_numerics", {{"tensor", f32({2}, {1, NAN})}}); }),
              testing::HasSubstr("1 NaN and 0 infinite"));
}

}  // namespace
}  // namespace pirogue::test
