#include "libconvert/ir/normalize.h"
#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Fused, TheOrderOfTheFunctionsSaysWhichIsInside) {
  const auto run = [](const char* outer, const char* inner) {
    return run_op("fused_elemwise_activation", {{"x", counting({2, 2})}, {"y", f32({2}, {-1, 2})}},
                  {{"functor_list", ir::Attribute::List{outer, inner}}, {"axis", 0}});
  };
  EXPECT_THAT(run("relu", "elementwise_add"),
              ElementsAre(near(f32({2, 2}, {0, 0, 4, 5})), near(f32({2, 2}, {-1, 0, 4, 5}))));
  EXPECT_THAT(run("elementwise_mul", "relu"), ElementsAre(near(f32({2, 2}, {0, 0, 4, 6})), near(f32({2}, {0, 2}))));
  EXPECT_THAT(error_of([&] { run("relu", "tanh"); }), HasSubstr("not a binary and a unary"));
}

TEST(Fused, Products) {
  const Tensor x = f32({1, 2}, {1, 2});
  const Tensor w = counting({2, 2});
  const Tensor bias = f32({2}, {-5, 1});
  EXPECT_THAT(run_op("fused_gemm_epilogue", {{"x", x}, {"y", w}, {"bias", bias}},
                     {{"trans_y", true}, {"activation", "relu"}})[0],
              near(f32({1, 2}, {0, 9})));
  EXPECT_THAT(run_op("fusion_repeated_fc_relu", {{"x", x}, {"w", w}, {"w", w}, {"bias", bias}, {"bias", bias}}),
              ElementsAre(near(f32({1, 2}, {0, 8})), near(f32({1, 2}, {11, 25}))));
  EXPECT_THAT(run_op("fusion_squared_mat_sub", {{"x", x}, {"y", w}}, {{"scalar", 0.5}})[3], near(f32({1, 2}, {0, 6})));
}

TEST(Fused, LayerNormsOfSums) {
  const Tensor x = f32({1, 1, 2}, {1, 2});
  const Tensor y = f32({1, 1, 2}, {5, 0});
  const Tensor scale = f32({2}, {2, 3});
  const Tensor bias = f32({2}, {10, 20});
  EXPECT_THAT(run_op("skip_layernorm", {{"x", x}, {"y", y}, {"scale", scale}, {"bias", bias}},
                     {{"epsilon", 0.0}, {"begin_norm_axis", 2}})[0],
              near(f32({1, 1, 2}, {12, 17})));
  EXPECT_THAT(run_op("fused_fc_elementwise_layernorm", {{"x", x}, {"w", counting({2, 2})}, {"y", y}, {"bias1", bias}},
                     {{"x_num_col_dims", 2}, {"begin_norm_axis", 2}}),
              ElementsAre(near(f32({1, 1, 2}, {11, 19})), near(f32({1}, {8})), near(f32({1}, {1}))));
  EXPECT_THAT(run_op("fused_embedding_eltwise_layernorm", {{"ids", i64({1, 1, 1}, {1})},
                                                           {"ids", i64({1, 1, 1}, {0})},
                                                           {"embs", counting({2, 2})},
                                                           {"embs", f32({1, 2}, {5, 0})},
                                                           {"bias", bias},
                                                           {"scale", scale}})[0],
              near(f32({1, 1, 2}, {12, 17})));
}

TEST(Fused, RmsNormAddsItsResidualFirst) {
  const NamedTensors operands{{"x", f32({1, 2}, {1, 2})},
                              {"bias", f32({2}, {0, 1})},
                              {"residual", f32({1, 2}, {0, 4})},
                              {"norm_weight", f32({2}, {5, 10})},
                              {"norm_bias", f32({2}, {1, 0})}};
  EXPECT_THAT(run_op("rms_norm", operands, {{"epsilon", 0.0}, {"begin_norm_axis", 1}}),
              ElementsAre(near(f32({1, 2}, {2, 14})), near(f32({1, 2}, {1, 7})), near(f32({1}, {0.2}))));
  EXPECT_THAT(error_of([&] { run_op("rms_norm", operands, {{"quant_scale", 0.5}}); }), HasSubstr("quantising"));
}

TEST(Fused, RmsNormOfPaddle33HasTwoOperands) {
  TestProgram program;
  program.op("rms_norm", {program.input(f32({1, 2}, {1, 7})), program.input(f32({2}, {5, 10}))},
             {{"normalized_shape", Ints{2}}, {"epsilon", 0.0}});
  ir::Op& op = *program.model.program->body.ops.back();
  op.operands.resize(2);
  op.results.resize(2);
  for (ir::Value* result : op.results) program.output(result);
  ir::normalize(*program.model.program);
  EXPECT_THAT(program.run_every_way(), ElementsAre(near(f32({1, 2}, {1, 14})), near(f32({1}, {0.2}))));
}

}  // namespace
}  // namespace pirogue::test
