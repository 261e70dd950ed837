#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

Tensor einsum(const char* equation, const std::vector<Tensor>& tensors) {
  NamedTensors operands;
  for (const Tensor& operand : tensors) operands.emplace_back("Operands", operand);
  return run_legacy_op("einsum", operands, {{"equation", equation}})[0];
}

TEST(Einsum, ContractsTransposesAndTakesDiagonals) {
  const Tensor square = counting({2, 2});
  EXPECT_THAT(einsum("ij,jk->ki", {square, square}), near(f32({2, 2}, {2, 6, 3, 11})));
  EXPECT_THAT(einsum("ii->i", {square}), near(f32({2}, {0, 3})));
  EXPECT_THAT(einsum("ij,jk,k->", {square, square, counting({2})}), near(f32({}, {14})));
}

TEST(Einsum, BroadcastsUnnamedAxesAndSizesOfOne) {
  EXPECT_THAT(einsum("...i,...i->...", {counting({2, 1, 2}), counting({2, 2})}), near(f32({2, 2}, {1, 3, 3, 13})));
  EXPECT_THAT(einsum("i,i->", {f32({1}, {2}), counting({3})}), near(f32({}, {6})));
}

TEST(Einsum, RejectsAnEquationThatDoesNotFit) {
  EXPECT_THAT(error_of([] { einsum("ij->i", {counting({2})}); }), testing::HasSubstr("'ij' does not fit [2]"));
  EXPECT_THAT(error_of([] { einsum("i->j", {counting({2})}); }), testing::HasSubstr("new or repeated label"));
}

TEST(Einsum, TraceFollowsAnOffsetDiagonal) {
  EXPECT_THAT(run_op("trace", {{"x", counting({2, 3})}}, {{"offset", 1}})[0], near(f32({}, {6})));
}

}  // namespace
}  // namespace pirogue::test
