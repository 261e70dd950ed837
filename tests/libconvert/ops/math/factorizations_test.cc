#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Tensor tall() { return f32({3, 2}, {1, 2, 3, 5, 4, 1}); }
Tensor int32s(const Shape& shape, const std::vector<double>& elements) {
  return tensor(DType::kInt32, shape, elements);
}
Tensor product(const Tensor& x, const Tensor& y) { return run_op("matmul", {{"x", x}, {"y", y}})[0]; }
Tensor scaled(const Tensor& x, const Tensor& y) { return run_op("multiply", {{"x", x}, {"y", y}})[0]; }

TEST(Factorizations, CholeskyReadsTheTriangleThatItGives) {
  const NamedTensors x{{"x", f32({2, 2}, {4, 1, 2, 5})}};
  EXPECT_THAT(run_op("cholesky", x)[0], near(f32({2, 2}, {2, 0, 1, 2})));
  EXPECT_THAT(run_op("cholesky", x, {{"upper", true}})[0], near(f32({2, 2}, {2, 0.5, 0, 2.179449})));
  EXPECT_THAT(error_of([] { run_op("cholesky", {{"x", counting({2, 2})}}); }), HasSubstr("not positive definite"));
}

TEST(Factorizations, LuNamesItsFirstZeroPivot) {
  const Tensor packed = f32({2, 2}, {2, 4, 0.5, 0});
  EXPECT_THAT(run_legacy_op("lu", {{"X", f32({2, 2}, {1, 2, 2, 4})}}, {}, {"Out", "Pivots", "Infos"}),
              ElementsAre(near(packed), near(int32s({2}, {2, 2})), near(int32s({1}, {2}))));
  EXPECT_THAT(
      run_op("lu_unpack", {{"x", packed}, {"y", int32s({2}, {2, 2})}}),
      ElementsAre(near(f32({2, 2}, {0, 1, 1, 0})), near(f32({2, 2}, {1, 0, 0.5, 1})), near(f32({2, 2}, {2, 4, 0, 0}))));
  EXPECT_THAT(error_of([&] { run_op("lu_unpack", {{"x", packed}, {"y", int32s({2}, {3, 2})}}); }),
              HasSubstr("the pivot 3"));
}

TEST(Factorizations, QrHasTheSignsOfLapack) {
  EXPECT_THAT(run_op("qr", {{"x", tall()}}),
              ElementsAre(near(f32({3, 2}, {-0.19612, -0.3302, -0.58835, -0.71365, -0.78446, 0.61779})),
                          near(f32({2, 2}, {-5.09902, -4.11844, 0, -3.61088}))));
  const std::vector<Tensor> full = run_op("qr", {{"x", tall()}}, {{"mode", "complete"}});
  EXPECT_EQ(full[0].shape(), Shape({3, 3}));
  EXPECT_THAT(product(full[0], full[1]), near(tall()));
}

TEST(Factorizations, VectorsGoWithTheirValues) {
  const std::vector<Tensor> svd = run_op("svd", {{"x", tall()}});
  EXPECT_THAT(svd[1], near(f32({2}, {7.00678, 2.62773})));
  EXPECT_THAT(product(scaled(svd[0], svd[1]), svd[2]), near(tall()));
  const std::vector<Tensor> eigen = run_op("eigh", {{"x", f32({2, 2}, {1, 2, 9, 5})}}, {{"UPLO", "U"}});
  EXPECT_THAT(eigen[0], near(f32({2}, {0.171573, 5.828427})));
  EXPECT_THAT(product(f32({2, 2}, {1, 2, 2, 5}), eigen[1]), near(scaled(eigen[1], eigen[0])));
  EXPECT_THAT(error_of([] { run_op("svd", {{"x", f32({1, 1}, {HUGE_VAL})}}); }), HasSubstr("holds inf"));
}

TEST(Factorizations, RankCountsWhatIsAboveTheTolerance) {
  EXPECT_THAT(run_op("matrix_rank", {{"x", f32({2, 2}, {1, 2, 2, 4})}})[0], near(int32s({}, {1})));
  EXPECT_THAT(run_legacy_op("matrix_rank", {{"X", tall()}, {"TolTensor", f32({2}, {5, 1})}})[0],
              near(int32s({2}, {1, 2})));
  EXPECT_THAT(run_op("matrix_rank_atol_rtol", {{"x", tall()}, {"atol", f32({}, {0.1})}, {"rtol", f32({}, {0.9})}})[0],
              near(int32s({}, {1})));
}

TEST(Factorizations, LeastSquaresGivesTheShortestSolution) {
  const NamedTensors operands{{"x", f32({3, 2}, {1, 1, 1, 1, 1, 1})}, {"y", f32({3, 1}, {1, 2, 4})}};
  const ir::Attributes attributes{{"rcond", 1e-10}, {"driver", "gelsd"}};
  EXPECT_THAT(run_op("lstsq", operands, attributes),
              ElementsAre(near(f32({2, 1}, {1.166667, 1.166667})), near(f32({1}, {4.666667})), near(int32s({}, {1})),
                          near(f32({2}, {2.44949, 0}))));
  EXPECT_THAT(run_op("lstsq", operands, attributes, ir::Semantics::kFrom31)[1], near(f32({0}, {})));
}

TEST(Factorizations, ValuesComeWithoutVectors) {
  const NamedTensors x{{"x", f32({2, 2}, {0, -4, 1, 0})}};
  EXPECT_THAT(run_op("svdvals", x)[0], near(f32({2}, {4, 1})));
  EXPECT_THAT(run_op("as_real", {{"x", run_op("eigvals", x)[0]}})[0], near(f32({2, 2}, {0, 2, 0, -2})));
  EXPECT_THAT(run_op("abs", {{"x", run_op("eig", x)[1]}})[0],
              near(f32({2, 2}, {0.894427, 0.894427, 0.447214, 0.447214})));
}

}  // namespace
}  // namespace pirogue::test
