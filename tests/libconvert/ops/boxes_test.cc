#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Boxes, YoloClipsBoxesAndZeroesDoubtfulOnes) {
  const std::vector<Tensor> results = run_op("yolo_box",
                                             {{"x", f32({1, 6, 1, 2}, {0, 0, 0, 0, 0, 0, 0, 0, 0, -9, 0, 0})},
                                              {"img_size", tensor(DType::kInt32, {1, 2}, {64, 128})}},
                                             {{"anchors", Ints{8, 40}}});
  EXPECT_THAT(results[0], near(f32({1, 2, 4}, {24, 0, 40, 63, 0, 0, 0, 0})));
  EXPECT_THAT(results[1], near(f32({1, 2, 1}, {0.25, 0})));
}

TEST(Boxes, TheLargeSquarePriorComesLastOrSecond) {
  const auto priors = [](bool second) {
    return run_op("prior_box", {{"input", counting({1, 1, 1, 1})}, {"image", counting({1, 1, 10, 10})}},
                  {{"min_sizes", Ints{2}},
                   {"max_sizes", Ints{18}},
                   {"aspect_ratios", Ints{4}},
                   {"variances", Ints{1, 1, 2, 2}},
                   {"flip", false},
                   {"min_max_aspect_ratios_order", second}});
  };
  EXPECT_THAT(priors(false)[0],
              near(f32({1, 1, 3, 4}, {0.4, 0.4, 0.6, 0.6, 0.3, 0.45, 0.7, 0.55, 0.2, 0.2, 0.8, 0.8})));
  EXPECT_THAT(priors(true)[0], near(f32({1, 1, 3, 4}, {0.4, 0.4, 0.6, 0.6, 0.2, 0.2, 0.8, 0.8, 0.3, 0.45, 0.7, 0.55})));
  EXPECT_THAT(priors(true)[1], near(f32({1, 1, 3, 4}, {1, 1, 2, 2, 1, 1, 2, 2, 1, 1, 2, 2})));
}

TEST(Boxes, DecodingUndoesEncoding) {
  const auto coded = [](const char* type, const Tensor& target) {
    return run_op("box_coder", {{"prior_box", f32({1, 4}, {0, 0, 2, 4})}, {"target_box", target}},
                  {{"code_type", type}, {"variance", Ints{2, 2, 1, 1}}})[0];
  };
  const Tensor code = f32({1, 1, 4}, {0.25, 0.5, 0, 0.693147});
  EXPECT_THAT(coded("encode_center_size", f32({1, 4}, {1, 2, 3, 10})), near(code));
  EXPECT_THAT(coded("decode_center_size", code), near(f32({1, 1, 4}, {1, 2, 3, 10})));
}

}  // namespace
}  // namespace pirogue::test
