#include <cmath>

#include "libexec/runtime/session.h"
#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::HasSubstr;
using testing::Not;

ir::Value* conv(TestProgram& program, ir::Value* x, const Shape& filter, int64_t groups = 1) {
  return program.op("conv2d", {x, program.parameter(noise(filter))},
                    {{"groups", groups}, {"padding_algorithm", "SAME"}});
}

TEST(Optimize, TransposesBetweenConvolutionsCancel) {
  TestProgram program;
  ir::Value* x = conv(program, program.input(noise({1, 3, 5, 5})), {8, 3, 3, 3});
  ir::Value* gate = program.op("mean", {x, program.ints({2, 3})}, {{"keepdim", true}});
  program.output(conv(program, program.op("multiply", {x, gate}), {8, 8, 3, 3}));
  EXPECT_THAT(program.dump("simplify"), testing::ContainsRegex("transpose.*conv.*conv.*transpose"));
  EXPECT_THAT(program.dump("simplify"), Not(testing::ContainsRegex("transpose.*transpose.*transpose")));
  EXPECT_THAT(program.dump("fuse"), Not(HasSubstr("copy")));
}

TEST(Optimize, AValueWithTwoUsersEndsAnEpilogue) {
  TestProgram program;
  ir::Value* sum = program.op(
      "add", {conv(program, program.input(noise({1, 3, 4, 4})), {5, 3, 1, 1}), program.parameter(noise({5, 1, 1}))});
  program.output(sum);
  program.output(program.op("relu", {sum}));
  EXPECT_THAT(program.dump("fuse"), HasSubstr("= conv + add("));
  EXPECT_THAT(program.dump("fuse"), HasSubstr("= relu("));
  program.run_every_way();
}

TEST(Optimize, SharedWeightsArePackedOnceForEachScale) {
  TestProgram program;
  ir::Value* x = program.input(f32({1, 1}, {2}));
  ir::Value* weights = program.parameter(f32({1, 1}, {3}));
  for (const double scale : {10.0, 100.0}) {
    ir::Value* product = program.op("matmul", {program.op("add", {x, program.parameter(f32({1}, {scale}))}), weights});
    program.output(program.op("multiply", {product, program.parameter(f32({1}, {scale}))}));
  }
  EXPECT_THAT(program.run_every_way(), testing::ElementsAre(near(f32({1, 1}, {360})), near(f32({1, 1}, {30600}))));
}

TEST(Optimize, DivisionAndInfiniteScalesAreNotFolded) {
  TestProgram program;
  const auto number = [&](double value) { return program.op("full", {}, {{"shape", Ints{1}}, {"value", value}}); };
  ir::Value* x = program.input(f32({1, 2}, {41, 1}));
  const auto first = [&] { return program.op("matmul", {x, program.parameter(f32({2, 1}, {1, 0}))}); };
  program.output(program.op("floor", {program.op("divide", {first(), number(41)})}));
  program.output(program.op("multiply", {first(), number(INFINITY)}));
  EXPECT_THAT(program.run_every_way(), testing::ElementsAre(near(f32({1, 1}, {1})), near(f32({1, 1}, {INFINITY}))));
}

TEST(Optimize, ComparisonsAndMasksJoinAChain) {
  TestProgram program;
  ir::Value* x = program.input(f32({2, 2}, {1, 5, 7, 2}));
  ir::Value* limit = program.parameter(f32({1}, {4}));
  ir::Value* capped = program.op("where", {program.op("less_than", {x, limit}), x, limit});
  program.output(program.op("where", {program.input(booleans({2, 1}, {1, 0})), capped, x}));
  EXPECT_THAT(program.dump("fuse"), HasSubstr("= less + where + where("));
  EXPECT_THAT(program.run_every_way()[0], near(f32({2, 2}, {1, 4, 7, 2})));
}

TEST(Optimize, TheArenaDoesNotGrowWithTheLengthOfAChain) {
  TestProgram program;
  ir::Value* x = program.input(noise({16, 16}));
  for (int layer = 0; layer < 20; ++layer) x = program.op("softmax", {x});
  program.output(x);
  Session session(program.model, {});
  const Trace trace = session.trace(std::array{LodTensor{program.feeds[0].second}}, Trace::Extent::kCompile);
  EXPECT_EQ(trace.segments.at(0).compilation->ranks[0].memory.bytes, 2 * 16 * 16 * 4);
}

TEST(Session, ServesMoreShapesThanItCaches) {
  TestProgram program;
  program.output(program.op("matmul", {program.input(noise({1, 1})), program.parameter(f32({1, 1}, {1}))}));
  Session session(program.model, {});
  for (int64_t step = 0; step < 150; ++step) {
    const Tensor x = counting({step % 70, 1});
    EXPECT_THAT(session.run(std::array{LodTensor{x}})[0].second, near(x));
  }
}

TEST(Session, ASizeThatCameFromAFeedIsNotReusedForAnother) {
  TestProgram program;
  ir::Value* x = program.input(counting({6}));
  program.output(program.op("reshape", {x, program.input(i64({2}, {2, 3}))}));
  Session session(program.model, {});
  for (const int64_t rows : {2, 3, 2}) {
    EXPECT_THAT(session.run(std::array{LodTensor{counting({6})}, LodTensor{i64({2}, {rows, -1})}})[0].second,
                near(counting({rows, 6 / rows})));
  }
}

}  // namespace
}  // namespace pirogue::test
