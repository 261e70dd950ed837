#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Indexing, EmbeddingReadsThePaddingRowAsZeros) {
  EXPECT_THAT(run_op("embedding", {{"x", i64({1, 2}, {2, 1})}, {"weight", counting({3, 2})}}, {{"padding_idx", 1}})[0],
              near(f32({1, 2, 2}, {4, 5, 0, 0})));
}

TEST(Indexing, AnIndexOutOfRangeIsNamed) {
  EXPECT_THAT(error_of([] {
                run_op("embedding", {{"x", i64({1}, {3})}, {"weight", counting({3, 2})}});
              }),
              testing::HasSubstr("pd_op.embedding: index 3 is out of range for a size of 3"));
  EXPECT_THAT(error_of([] {
                run_op("gather", {{"x", counting({3})}, {"index", i64({1}, {-4})}});
              }),
              testing::HasSubstr("index -4"));
}

TEST(Indexing, GatherCountsNegativeIndicesFromTheEnd) {
  EXPECT_THAT(run_op("gather", {{"x", counting({2, 3})}, {"index", i64({2}, {-1, 0})}}, {{"axis", 1}})[0],
              near(f32({2, 2}, {2, 0, 5, 3})));
}

TEST(Indexing, TrianglesKeepTheirSideOfTheDiagonal) {
  EXPECT_THAT(run_op("tril", {{"x", counting({2, 3})}})[0], near(f32({2, 3}, {0, 0, 0, 3, 4, 0})));
  EXPECT_THAT(run_op("triu", {{"x", counting({2, 3})}}, {{"diagonal", 1}})[0], near(f32({2, 3}, {0, 1, 2, 0, 0, 5})));
}

}  // namespace
}  // namespace pirogue::test
