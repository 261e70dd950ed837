#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Indexing, EmbeddingReadsThePaddingRowAsZeros) {
  EXPECT_THAT(run_op("embedding", {{"x", i64({1, 2}, {2, 1})}, {"weight", counting({3, 2})}}, {{"padding_idx", 1}})[0],
              near(f32({1, 2, 2}, {4, 5, 0, 0})));
}

TEST(Indexing, AnIndexOutOfRangeIsNamed) {
  EXPECT_THAT(error_of([] { run_op("embedding", {{"x", i64({1}, {3})}, {"weight", counting({3, 2})}}); }),
              testing::HasSubstr("pd_op.embedding: index 3 is out of range for a size of 3"));
  EXPECT_THAT(error_of([] { run_op("gather", {{"x", counting({3})}, {"index", i64({1}, {-4})}}); }),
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

TEST(Indexing, GatherNdChecksEachIndexAgainstItsOwnAxis) {
  EXPECT_THAT(run_op("gather_nd", {{"x", counting({2, 3, 2})}, {"index", i64({2, 2}, {1, 0, 0, -1})}})[0],
              near(f32({2, 2}, {6, 7, 4, 5})));
  EXPECT_THAT(error_of([] { run_op("gather_nd", {{"x", counting({2, 3})}, {"index", i64({2}, {0, 4})}}); }),
              testing::HasSubstr("index 4 is out of range for a size of 3"));
}

TEST(Indexing, TakesAlongAnAxis) {
  EXPECT_THAT(
      run_op("take_along_axis", {{"arr", counting({2, 3})}, {"indices", i64({1, 2}, {-1, 0})}}, {{"axis", 0}})[0],
      near(f32({1, 2}, {3, 1})));
  EXPECT_THAT(run_op("index_sample", {{"x", counting({2, 3})}, {"index", i64({2, 1}, {2, 0})}})[0],
              near(f32({2, 1}, {2, 3})));
}

TEST(Indexing, OneHotAddsAnAxisButItsFirstFormReplacesOne) {
  const Tensor labels = i64({2, 1}, {2, 0});
  EXPECT_THAT(run_op("one_hot", {{"x", labels}}, {{"num_classes", 3}})[0], near(f32({2, 1, 3}, {0, 0, 1, 1, 0, 0})));
  EXPECT_THAT(run_legacy_op("one_hot", {{"X", labels}}, {{"depth", 3}})[0], near(f32({2, 3}, {0, 0, 1, 1, 0, 0})));
  EXPECT_THAT(error_of([&] { run_op("one_hot", {{"x", labels}}, {{"num_classes", 2}}); }),
              testing::HasSubstr("index 2 is out of range"));
}

TEST(Indexing, SequenceMaskMarksEachLength) {
  EXPECT_THAT(run_op("sequence_mask", {{"x", i64({2}, {1, 4})}}, {{"max_len", 3}})[0],
              near(i64({2, 3}, {1, 0, 0, 1, 1, 1})));
}

TEST(Indexing, ShardIndexKeepsOneShard) {
  EXPECT_THAT(run_op("shard_index", {{"input", i64({3, 1}, {2, 3, 4})}},
                     {{"index_num", 5}, {"nshards", 2}, {"shard_id", 1}})[0],
              near(i64({3, 1}, {-1, 0, 1})));
}

TEST(Indexing, ATensorFillsADiagonal) {
  const NamedTensors operands{{"x", counting({3, 2})}, {"y", f32({2}, {8, 9})}};
  EXPECT_THAT(run_op("fill_diagonal_tensor", operands, {{"offset", -1}})[0], near(f32({3, 2}, {0, 1, 8, 3, 4, 9})));
  EXPECT_THAT(error_of([&] { run_op("fill_diagonal_tensor", operands, {{"offset", 1}}); }),
              testing::HasSubstr("have the shape [1]"));
}

TEST(Indexing, AMaskIsAsLongAsTheLongestByDefault) {
  EXPECT_THAT(run_legacy_op("sequence_mask", {{"X", i64({2}, {1, 2})}}, {}, {"Y"})[0], near(i64({2, 2}, {1, 0, 1, 1})));
  EXPECT_THAT(run_op("sequence_mask", {{"x", i64({0}, {})}})[0], near(i64({0, 0}, {})));
}

}  // namespace
}  // namespace pirogue::test
