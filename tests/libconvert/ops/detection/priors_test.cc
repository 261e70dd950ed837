#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Priors, TheLargeSquarePriorComesLastOrSecond) {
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

TEST(Priors, DenseOnesSpreadOverTheCellAndStayInTheImage) {
  const auto priors = [](int64_t density) {
    return run_legacy_op("density_prior_box", {{"Input", counting({1, 1, 1, 1})}, {"Image", counting({1, 1, 8, 8})}},
                         {{"fixed_sizes", Ints{6}},
                          {"fixed_ratios", Ints{1}},
                          {"densities", Ints{density}},
                          {"variances", Ints{1, 1, 2, 2}},
                          {"clip", false},
                          {"flatten_to_2d", true}},
                         {"Boxes"});
  };
  EXPECT_THAT(
      priors(2),
      ElementsAre(near(f32({4, 4}, {0, 0, 0.625, 0.625, 0.375, 0, 1, 0.625, 0, 0.375, 0.625, 1, 0.375, 0.375, 1, 1}))));
  EXPECT_THAT(error_of([&] { priors(100000); }), HasSubstr("density of 100000"));
}

TEST(Priors, AnchorsAreInPixels) {
  EXPECT_THAT(run_op("anchor_generator", {{"input", counting({1, 1, 1, 2})}},
                     {{"anchor_sizes", Ints{32}}, {"aspect_ratios", Ints{2}}, {"variances", Ints{1, 1, 1, 1}}})[0],
              near(f32({1, 2, 1, 4}, {-3, -14, 18, 29, 13, -14, 34, 29})));
}

}  // namespace
}  // namespace pirogue::test
