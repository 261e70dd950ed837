#include "kernels/cpu/gemm.h"

#include "kernels/cpu/plain/dense.h"
#include "tests/support/kernel_test.h"

namespace pirogue::test {
namespace {

PIROGUE_KERNEL_SUITE(Gemm);

void check_gemm(int64_t rows, int64_t depth, int64_t columns, cpu::ThreadPool& pool) {
  const Tensor left = noise({rows, depth});
  const Tensor right = noise({depth, columns});
  std::vector<double> sums(rows * columns);
  cpu::plain::matmul(rows, depth, columns, left.elements<double>().data(), right.elements<double>().data(),
                     sums.data());

  const cpu::PanelLayout layout(depth, columns);
  const Tensor packed = unwritten({layout.floats()});
  cpu::pack_matrix(layout, {floats(right), columns, 1}, 1, nullptr, floats(packed), pool);
  const SampleEpilogue epilogue(rows, columns);
  const Tensor result = unwritten({rows, columns});
  cpu::gemm(floats(left), rows, depth, layout, floats(packed), epilogue.into(result), pool);
  EXPECT_THAT(result, near(epilogue.applied_to(sums), 1e-4)) << rows << " x " << depth << " x " << columns;
}

TEST_P(Gemm, EveryTileShapeMatchesItsTwin) {
  for (int64_t rows = 1; rows <= 15; ++rows) {
    for (const int64_t columns : {1, 3, 8, 13, 16, 17, 24, 31, 40, 48, 57, 64, 65, 113})
      check_gemm(rows, 5, columns, pool);
  }
}

TEST_P(Gemm, LongAndEmptySumsAndManyBlocksMatchTheirTwin) {
  for (const auto& [rows, depth, columns] : std::vector<std::array<int64_t, 3>>{
           {7, 0, 9}, {7, 1300, 21}, {1, 600, 300}, {1001, 9, 19}, {130, 70, 203}, {50, 513, 40}}) {
    check_gemm(rows, depth, columns, pool);
  }
}

}  // namespace
}  // namespace pirogue::test
