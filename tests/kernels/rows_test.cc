#include <cmath>

#include "kernels/cpu/normalize.h"
#include "kernels/cpu/plain/dense.h"
#include "kernels/cpu/reduce.h"
#include "tests/support/kernel_test.h"

namespace pirogue::test {
namespace {

PIROGUE_KERNEL_SUITE(Rows);

const std::vector<AroundAxis> kSizes{{1, 1, 1},  {3, 2, 1},   {5, 7, 1},  {2, 33, 1},   {2, 20001, 1},
                                     {2, 3, 19}, {1, 2, 700}, {3, 64, 8}, {1, 70001, 3}};

TEST_P(Rows, SoftmaxMatchesItsTwin) {
  for (const AroundAxis sizes : kSizes) {
    const Tensor input = noise({sizes.outer, sizes.length, sizes.inner});
    for (int64_t i = 0; i < input.count(); ++i) floats(input)[i] = floats(input)[i] * 9 - 20;
    std::vector<double> expected(input.count());
    cpu::plain::softmax(sizes, input.elements<double>().data(), expected.data());
    const Tensor result = unwritten(input.shape());
    cpu::softmax(sizes, floats(input), floats(result), pool);
    EXPECT_THAT(result, near(f32(input.shape(), expected), 1e-6));
  }
}

TEST_P(Rows, ArgReduceMatchesItsTwinAmongEqualsAndNaN) {
  for (const Reduction reduction : {Reduction::kMax, Reduction::kMin}) {
    for (const AroundAxis sizes : kSizes) {
      const Tensor input = noise({sizes.outer, sizes.length, sizes.inner});
      for (int64_t i = 0; i < input.count(); ++i)
        floats(input)[i] = i % 7 == 0 ? NAN : std::round(floats(input)[i] * 9);
      std::vector<int64_t> expected(sizes.outer * sizes.inner);
      std::vector<int64_t> result(expected.size(), -1);
      cpu::plain::arg_reduce(reduction, sizes, input.elements<double>().data(), expected.data());
      cpu::arg_reduce(reduction, sizes, floats(input), result.data(), pool);
      EXPECT_EQ(result, expected);
    }
  }
}

TEST_P(Rows, NormalizeMatchesItsTwin) {
  for (const int64_t length : {1, 2, 7, 16, 33, 3001}) {
    const Tensor input = noise({5, length});
    const Tensor scale = noise({length});
    const Tensor shift = noise({length});
    std::vector<double> expected(input.count());
    cpu::plain::normalize(5, length, 1e-3, input.elements<double>().data(), scale.elements<double>().data(),
                          shift.elements<double>().data(), expected.data());
    const Tensor result = unwritten(input.shape());
    cpu::normalize(5, length, 1e-3F, floats(input), floats(scale), floats(shift), floats(result), pool);
    EXPECT_THAT(result, near(f32(input.shape(), expected)));
  }
}

TEST_P(Rows, ReduceMatchesItsTwinOnAnyNumberOfThreads) {
  cpu::ThreadPool alone(1);
  for (const auto& [reduction, initial] : std::vector<std::pair<Reduction, double>>{
           {Reduction::kSum, 0}, {Reduction::kProduct, 1}, {Reduction::kMax, -INFINITY}, {Reduction::kMin, INFINITY}}) {
    for (const AroundAxis sizes : kSizes) {
      const Tensor input = noise({sizes.outer, sizes.length, sizes.inner});
      if (sizes.outer > 1) floats(input)[1] = NAN;
      std::vector<double> expected(sizes.outer * sizes.inner);
      cpu::plain::reduce(reduction, sizes, initial, input.elements<double>().data(), expected.data());
      const Tensor result = unwritten({sizes.outer, sizes.inner});
      const Tensor serial = unwritten(result.shape());
      cpu::reduce(reduction, sizes, floats(input), floats(result), pool);
      cpu::reduce(reduction, sizes, floats(input), floats(serial), alone);
      EXPECT_THAT(result, near(f32(result.shape(), expected), 1e-4));
      EXPECT_EQ(result.bytes(), serial.bytes());
    }
  }
}

}  // namespace
}  // namespace pirogue::test
