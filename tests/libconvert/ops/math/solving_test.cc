#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Solving, InverseAndPowers) {
  const NamedTensors x{{"x", f32({2, 2}, {1, 2, 3, 5})}};
  EXPECT_THAT(run_op("inverse", x)[0], near(f32({2, 2}, {-5, 2, 3, -1})));
  EXPECT_THAT(run_op("matrix_power", x, {{"n", -3}})[0], near(f32({2, 2}, {-191, 74, 111, -43})));
  EXPECT_THAT(run_op("matrix_power", x, {{"n", 0}})[0], near(f32({2, 2}, {1, 0, 0, 1})));
  EXPECT_THAT(run_op("inverse", {{"x", f32({0, 2, 2}, {})}})[0], near(f32({0, 2, 2}, {})));
  EXPECT_THAT(error_of([] { run_op("inverse", {{"x", f32({2, 2}, {1, 2, 2, 4})}}); }), HasSubstr("singular"));
  EXPECT_THAT(error_of([] { run_op("inverse", {{"x", counting({2, 3})}}); }), HasSubstr("not square"));
}

TEST(Solving, Determinants) {
  const NamedTensors x{{"x", f32({2, 2, 2}, {1, 2, 3, 4, 2, 0, 0, 3})}};
  EXPECT_THAT(run_op("det", x)[0], near(f32({2}, {-2, 6})));
  EXPECT_THAT(run_op("slogdet", x)[0], near(f32({2, 2}, {-1, 1, 0.693147, 1.791759})));
  EXPECT_THAT(run_op("slogdet_v2", x), ElementsAre(near(f32({2}, {-1, 1})), near(f32({2}, {0.693147, 1.791759}))));
  EXPECT_THAT(run_op("det", {{"x", f32({0, 0}, {})}})[0], near(f32({}, {1})));
}

TEST(Solving, ARightHandSideThatLacksOneAxisHoldsVectors) {
  const Tensor x = f32({2, 2, 2}, {1, 2, 3, 5, 3, 5, 4, 1});
  EXPECT_THAT(run_op("solve", {{"x", x}, {"y", f32({2, 2}, {1, 2, 3, 5})}})[0],
              near(f32({2, 2}, {-1, 1, 1.294118, -0.176471})));
  EXPECT_THAT(run_op("solve", {{"x", x}, {"y", f32({2}, {1, 2})}})[0], near(f32({2, 2}, {-1, 1, 0.529412, -0.117647})));
  EXPECT_THAT(error_of([&] { run_op("solve", {{"x", x}, {"y", counting({3, 2, 1})}}); }),
              HasSubstr("do not broadcast"));
}

TEST(Solving, OnlyOneTriangleIsRead) {
  const Tensor a = f32({2, 2}, {2, 1, 9, 4});
  const Tensor b = f32({2, 1}, {2, 9});
  EXPECT_THAT(run_op("triangular_solve", {{"x", a}, {"y", b}}, {{"transpose", true}})[0], near(f32({2, 1}, {1, 2})));
  EXPECT_THAT(run_op("triangular_solve", {{"x", a}, {"y", b}}, {{"unitriangular", true}})[0],
              near(f32({2, 1}, {-7, 9})));
  EXPECT_THAT(run_op("cholesky_solve", {{"x", b}, {"y", a}}, {{"upper", true}})[0], near(f32({2, 1}, {0.25, 0.5})));
}

TEST(Solving, FactorsServeTheTransposeToo) {
  const auto solve = [](const char* trans, double pivot) {
    return run_op("lu_solve",
                  {{"b", f32({2, 1}, {1, 2})},
                   {"lu", f32({2, 2}, {3, 4, 1. / 3, 2. / 3})},
                   {"pivots", tensor(DType::kInt32, {2}, {pivot, 2})}},
                  {{"trans", trans}})[0];
  };
  EXPECT_THAT(solve("N", 2), near(f32({2, 1}, {0, 0.5})));
  EXPECT_THAT(solve("T", 2), near(f32({2, 1}, {1, 0})));
  EXPECT_THAT(error_of([&] { solve("N", 3); }), testing::HasSubstr("the pivot 3"));
}

}  // namespace
}  // namespace pirogue::test
