#include "libconvert/ir/normalize.h"
#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Creation, FillConstantKeepsEveryDigit) {
  EXPECT_THAT(
      run_legacy_op(
          "fill_constant", {},
          {{"shape", Ints{1}}, {"dtype", 3}, {"value", 9007199254740992.0}, {"str_value", "9007199254740993"}})[0],
      near(i64({1}, {9007199254740993})));
}

TEST(Creation, SizesMayComeFromFeeds) {
  EXPECT_THAT(run_op("full_with_tensor", {{"value", f32({1}, {7})}, {"shape", i64({2}, {1, 2})}})[0],
              near(f32({1, 2}, {7, 7})));
  EXPECT_THAT(run_op("arange", {{"start", i64({}, {5})}, {"end", i64({}, {0})}, {"step", i64({}, {-2})}},
                     {{"dtype", DType::kInt64}})[0],
              near(i64({3}, {5, 3, 1})));
}

TEST(Creation, ShapeIsInt32AndShape64IsNot) {
  EXPECT_THAT(run_op("shape", {{"input", counting({4, 2})}})[0], near(tensor(DType::kInt32, {2}, {4, 2})));
  EXPECT_THAT(run_op("shape64", {{"input", counting({4, 2})}})[0], near(i64({2}, {4, 2})));
}

TEST(Creation, FillsAfterAnotherTensor) {
  EXPECT_THAT(run_legacy_op("fill_zeros_like", {{"X", i64({2}, {4, 5})}})[0], near(i64({2}, {0, 0})));
  EXPECT_THAT(run_legacy_op("fill_any", {{"X", counting({2})}}, {{"value", 7.0}})[0], near(f32({2}, {7, 7})));
  EXPECT_THAT(
      run_legacy_op("fill_constant_batch_size_like", {{"Input", counting({2, 3})}},
                    {{"shape", Ints{1, -1}}, {"output_dim_idx", 1}, {"dtype", 3}, {"str_value", "16777217"}})[0],
      near(i64({1, 2}, {16777217, 16777217})));
}

TEST(Creation, TheLegacyFillListsItsValues) {
  EXPECT_THAT(
      run_legacy_op("fill", {}, {{"shape", Ints{2}}, {"dtype", 5}, {"value", ir::Attribute::List{1.5, 2.0}}})[0],
      near(f32({2}, {1.5, 2})));
}

TEST(Creation, CountsElements) {
  EXPECT_THAT(run_op("numel", {{"x", counting({2, 3})}})[0], near(i64({}, {6})));
  EXPECT_THAT(run_op("is_empty", {{"x", counting({2, 0})}})[0], near(booleans({}, {1})));
}

TEST(Creation, LinspaceIncludesBothEnds) {
  const auto spaced = [](int64_t count, DType dtype) {
    return run_op("linspace", {{"start", f32({1}, {0})}, {"stop", f32({1}, {10})}, {"number", i64({1}, {count})}},
                  {{"dtype", dtype}})[0];
  };
  EXPECT_THAT(spaced(5, DType::kFloat32), near(f32({5}, {0, 2.5, 5, 7.5, 10})));
  EXPECT_THAT(spaced(4, DType::kInt64), near(i64({4}, {0, 3, 6, 10})));
  EXPECT_THAT(spaced(1, DType::kInt64), near(i64({1}, {0})));
}

TEST(Creation, AssignOutOverwritesItsSecondOperand) {
  TestProgram program;
  ir::Value* const target = program.input(counting({2}));
  program.op("assign_out_", {program.input(f32({3}, {7, 8, 9})), target});
  program.output(target);
  ir::normalize(*program.model.program);
  EXPECT_THAT(program.run_every_way()[0], near(f32({3}, {7, 8, 9})));
}

TEST(Creation, LogspaceRaisesTheBase) {
  const NamedTensors operands{
      {"start", f32({1}, {-1})}, {"stop", f32({1}, {3})}, {"num", i64({1}, {3})}, {"base", f32({1}, {2})}};
  EXPECT_THAT(run_op("logspace", operands)[0], near(f32({3}, {0.5, 2, 8})));
}

TEST(Creation, PrintAndTransfersKeepTheNumbers) {
  EXPECT_THAT(run_legacy_op("print", {{"In", counting({2})}})[0], near(counting({2})));
  EXPECT_THAT(run_legacy_op("transfer_dtype", {{"X", counting({2})}}, {{"out_dtype", 3}})[0], near(i64({2}, {0, 1})));
  EXPECT_THAT(run_legacy_op("transfer_layout", {{"X", counting({1, 2, 1, 2})}}, {{"dst_layout", 1}})[0],
              near(f32({1, 1, 2, 2}, {0, 2, 1, 3})));
}

TEST(Creation, ARangeTakesFedBounds) {
  const auto range = [](DType dtype, double start, double end, double step) {
    return run_op(
        "arange",
        {{"start", tensor(dtype, {}, {start})}, {"end", tensor(dtype, {}, {end})}, {"step", tensor(dtype, {}, {step})}},
        {{"dtype", dtype}})[0];
  };
  EXPECT_THAT(range(DType::kFloat32, 1, 2.25, 0.5), near(f32({3}, {1, 1.5, 2})));
  EXPECT_THAT(range(DType::kInt64, 3, 1, 1), near(i64({0}, {})));
  EXPECT_THAT(error_of([&] { range(DType::kInt64, 1, 3, 0); }), testing::HasSubstr("the step is 0"));
  EXPECT_THAT(error_of([&] { range(DType::kFloat32, 1, HUGE_VAL, 1); }), testing::HasSubstr("has no end"));
}

}  // namespace
}  // namespace pirogue::test
