#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Diagonals, EyeIsSquareByDefault) {
  EXPECT_THAT(run_op("eye", {}, {{"num_rows", 2}})[0], near(f32({2, 2}, {1, 0, 0, 1})));
}

TEST(Diagonals, DiagSpreadsAVectorAndReadsAMatrix) {
  EXPECT_THAT(run_op("diag", {{"x", f32({2}, {1, 2})}}, {{"offset", 1}, {"padding_value", 9.0}})[0],
              near(f32({3, 3}, {9, 1, 9, 9, 9, 2, 9, 9, 9})));
  EXPECT_THAT(run_op("diag", {{"x", counting({2, 3})}}, {{"offset", 1}})[0], near(f32({2}, {1, 5})));
}

TEST(Diagonals, AnyTwoAxesMayHoldTheMatrix) {
  EXPECT_THAT(run_op("diagonal", {{"x", counting({2, 2, 2})}}, {{"axis1", 2}, {"axis2", 0}, {"offset", -1}})[0],
              near(f32({2, 1}, {1, 3})));
  EXPECT_THAT(run_op("diag_embed", {{"input", f32({2, 1}, {1, 2})}}, {{"dim1", 0}, {"dim2", 1}, {"offset", -1}})[0],
              near(f32({2, 2, 2}, {0, 0, 0, 0, 1, 2, 0, 0})));
}

TEST(Diagonals, FillWrapsAfterABlankRow) {
  const auto filled = [](bool wrap, int offset) {
    return run_op("fill_diagonal", {{"x", counting({4, 2})}}, {{"value", 9.0}, {"wrap", wrap}, {"offset", offset}})[0];
  };
  EXPECT_THAT(filled(false, 0), near(f32({4, 2}, {9, 1, 2, 9, 4, 5, 6, 7})));
  EXPECT_THAT(filled(true, 1), near(f32({4, 2}, {0, 9, 2, 3, 4, 5, 6, 9})));
}

}  // namespace
}  // namespace pirogue::test
