#include "libconvert/base/placement.h"
#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Dist, ShardsAreEqualUntilTheTensorRunsOut) {
  std::vector<std::pair<int64_t, int64_t>> shards;
  for (int64_t rank = 0; rank < 4; ++rank) shards.emplace_back(Shard::of(5, 4, rank).begin, Shard::of(5, 4, rank).size);
  EXPECT_THAT(shards, testing::ElementsAre(std::pair(0, 2), std::pair(2, 2), std::pair(4, 1), std::pair(5, 0)));
}

TEST(Dist, ABiasIsAddedOnceToAPartialSum) {
  TestProgram program;
  ir::Value* product =
      program.op("matmul", {program.input(f32({1, 3}, {1, 2, 3})), program.parameter(f32({3, 1}, {1, 1, 1}))});
  program.output(program.op("add", {product, program.parameter(f32({1}, {100}))}));
  const RunOptions options{.ranks = 4, .shards = {"w0=S0"}};
  EXPECT_THAT(program.run(options)[0], near(f32({1, 1}, {106})));
  EXPECT_THAT(program.dump("partition", options), HasSubstr("all_reduce"));
  // The input learns its placement backwards, from the weights.
  EXPECT_THAT(program.dump("propagate", options), HasSubstr("{index = 0} : float32[1, 3] S1"));
}

TEST(Dist, AMeanCountsUnevenShardsFairly) {
  TestProgram program;
  program.output(program.op("mean_all", {program.input(counting({5}))}));
  EXPECT_THAT(program.run({.ranks = 4})[0], near(f32({}, {2})));
}

TEST(Dist, AnOpWithoutAFactorGetsItsOperandWhole) {
  TestProgram program;
  program.output(program.op("cumsum", {program.input(counting({5})), program.ints({0})}));
  EXPECT_THAT(program.run({.ranks = 4})[0], near(f32({5}, {0, 1, 3, 6, 10})));
  EXPECT_THAT(program.dump("partition", {.ranks = 4}), HasSubstr("all_gather"));
}

TEST(Dist, AReshapeKeepsShardsOnlyIfTheyEndAtTheSameElements) {
  TestProgram program;
  program.output(program.op("reshape", {program.input(counting({4, 3})), program.ints({12})}));
  EXPECT_THAT(program.dump("partition", {.ranks = 2}), Not(HasSubstr("all_gather")));
  EXPECT_THAT(program.dump("partition", {.ranks = 3}), HasSubstr("all_gather"));
  EXPECT_THAT(program.run({.ranks = 3})[0], near(counting({12})));
}

}  // namespace
}  // namespace pirogue::test
