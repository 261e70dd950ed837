#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::HasSubstr;

TEST(Unpooling, PutsEachValueAtItsIndex) {
  const Tensor x = f32({1, 2, 1, 1}, {5, 7});
  const ir::Attributes attributes{{"ksize", Ints{2, 2}}};
  EXPECT_THAT(run_legacy_op("unpool", {{"X", x}, {"Indices", i64({1, 2, 1, 1}, {3, 0})}}, attributes)[0],
              near(f32({1, 2, 2, 2}, {0, 0, 0, 5, 7, 0, 0, 0})));
  EXPECT_THAT(error_of([&] { run_op("unpool", {{"x", x}, {"indices", i64({1, 2, 1, 1}, {4, 0})}}, attributes); }),
              HasSubstr("index 4"));
}

TEST(Unpooling, FoldAddsOverlapsAndDropsThePadding) {
  const ir::Attributes attributes{{"output_sizes", Ints{1, 3}},
                                  {"kernel_sizes", Ints{1, 2}},
                                  {"strides", Ints{1, 1}},
                                  {"paddings", Ints{0, 1, 0, 1}},
                                  {"dilations", Ints{1, 2}}};
  EXPECT_THAT(run_op("fold", {{"x", counting({1, 2, 3})}}, attributes)[0], near(f32({1, 1, 1, 3}, {1, 5, 4})));
  EXPECT_THAT(error_of([&] { run_op("fold", {{"x", counting({1, 2, 4})}}, attributes); }),
              HasSubstr("3 windows of 2 taps"));
}

}  // namespace
}  // namespace pirogue::test
