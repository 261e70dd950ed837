#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Attention, CausalHeadsShareTheirKeys) {
  const NamedTensors operands{{"q", f32({1, 2, 2, 1}, {9, 9, 0, 1})},
                              {"k", f32({1, 2, 1, 1}, {0, 1.098612})},
                              {"v", f32({1, 2, 1, 1}, {4, 8})}};
  EXPECT_THAT(run_op("flash_attn", operands, {{"causal", true}}), ElementsAre(near(f32({1, 2, 2, 1}, {4, 4, 6, 7}))));
  EXPECT_THAT(error_of([&] { run_op("flash_attn", operands, {{"dropout", 0.5}}); }), HasSubstr("dropout"));
}

TEST(Attention, MultiheadScalesItsScoresBeforeTheMask) {
  const NamedTensors operands{{"input", f32({1, 2, 1}, {0, 1})},
                              {"w", f32({1, 3, 2}, {0, 0, 1, 1, 4, 8})},
                              {"bias", f32({3, 2}, {2, 0, 0, 0, 0, 0})},
                              {"bias_qk", f32({1, 1, 1, 2}, {1, 0})}};
  EXPECT_THAT(run_op("multihead_matmul", operands, {{"head_number", 2}, {"alpha", 0.5}})[0],
              near(f32({1, 2, 2}, {2, 2.151531, 2, 2.151531})));
  EXPECT_THAT(error_of([&] { run_op("multihead_matmul", operands, {{"head_number", 3}}); }), HasSubstr("3 heads"));
}

TEST(Attention, RotaryPairsAreNeighboursOrHalves) {
  const NamedTensors operands{{"q", f32({1, 1, 1, 4}, {1, 2, 3, 4})},
                              {"sin", f32({2, 4}, {0, 0, 0, 0, 1, 1, 1, 1})},
                              {"cos", f32({2, 4}, {1, 1, 1, 1, 0, 0, 0, 0})},
                              {"position_ids", i64({1, 1}, {1})}};
  const char* name = "fused_rotary_position_embedding";
  EXPECT_THAT(run_op(name, operands), ElementsAre(near(f32({1, 1, 1, 4}, {-2, 1, -4, 3}))));
  EXPECT_THAT(run_op(name, operands, {{"use_neox_rotary_style", false}})[0], near(f32({1, 1, 1, 4}, {-3, -4, 1, 2})));
  EXPECT_THAT(run_op(name, {{"q", f32({2, 1, 1, 4}, {1, 0, 1, 0, 1, 0, 1, 0})}}, {{"time_major", true}})[0],
              near(f32({2, 1, 1, 4}, {1, 0, 1, 0, 0.540302, 0.841471, 0.99995, 0.01})));
}

TEST(Attention, SoftmaxTakesAMask) {
  const Tensor x = f32({1, 1, 2, 2}, {1, 1, 2, 2});
  const Tensor expected = f32({1, 1, 2, 2}, {1, 0, 0.5, 0.5});
  EXPECT_THAT(run_legacy_op("fused_softmax_mask", {{"X", x}, {"Mask", f32({1, 1, 2, 2}, {0, -1e4, 0, 0})}})[0],
              near(expected));
  EXPECT_THAT(run_legacy_op("fused_softmax_mask_upper_triangle", {{"X", x}})[0], near(expected));
}

}  // namespace
}  // namespace pirogue::test
