#include <cmath>

#include "kernels/cpu/copy.h"
#include "kernels/cpu/map.h"
#include "kernels/cpu/plain/elementwise.h"
#include "kernels/cpu/vector_fn.h"
#include "libexec/tools/compare.h"
#include "tests/support/kernel_test.h"

namespace pirogue::test {
namespace {

PIROGUE_KERNEL_SUITE(Elementwise);

Tensor by_formula(Fn fn, const Ints& sizes, const std::vector<Ints>& strides, const std::vector<const void*>& operands,
                  cpu::ThreadPool& pool) {
  Tensor result = unwritten(shape_of(sizes));
  cpu::plain::Elementwise(fn, sizes, strides, std::vector(operands.size(), DType::kFloat32), DType::kFloat32)
      .run(operands, result.data(), pool);
  return result;
}

TEST_P(Elementwise, EveryFunctionMatchesItsFormulaAtTheExtremesToo) {
  std::vector<double> samples{0,    NAN, INFINITY, -INFINITY, 1e30, -1e30, 88.5,          89,
                              -100, 3,   -3,       0.5,       -1.5, 2.5,   0x1.fffffep-2, 0x1p23 + 1};
  for (int step = -60; step < 20; ++step) samples.insert(samples.end(), {std::pow(1.25, step), -std::pow(1.25, step)});
  const int64_t count = std::ssize(samples);
  const Tensor x = f32({count}, samples);
  const Tensor y = noise({count});
  const Tensor z = noise({count});
  floats(y)[count - 1] = NAN;
  for (size_t index = 0; index < kFnTable.size(); ++index) {
    const auto fn = static_cast<Fn>(index);
    const Tensor result = unwritten({count});
    cpu::apply_fn(fn, {floats(x), floats(y), floats(z)}, floats(result), count);
    const Tensor expected = by_formula(fn, {count}, {{1}, {1}, {1}}, {x.data(), y.data(), z.data()}, pool);
    const bool cancels = fn == Fn::kGelu || fn == Fn::kHardSwish;
    EXPECT_THAT(differences({{"y", result}}, {{"y", expected}}, {5e-6, cancels ? 1e-6 : 1e-30}), testing::IsEmpty())
        << name_of(fn);
  }
}

// Each is a way to read [a, b, c] elements out of a dense tensor at least that large.
std::vector<Ints> layouts(const Ints& sizes) {
  return {dense_strides(sizes),
          {0, 0, 1},
          {0, 0, 0},
          {sizes[2], 0, 1},
          {sizes[1], 1, 0},
          {sizes[1] * sizes[2], 1, sizes[1]},
          {1, sizes[0], sizes[0] * sizes[1]}};
}

const std::vector<Ints> kShapes{{1, 1, 1}, {2, 3, 5}, {2, 700, 3}, {2, 3, 700}, {3, 5, 4100}, {2, 67, 70}, {2, 0, 3}};

TEST_P(Elementwise, CopyFollowsAnyStrides) {
  for (const Ints& sizes : kShapes) {
    const Tensor source = noise({product(sizes) + 8});
    for (const Ints& strides : layouts(sizes)) {
      const Tensor result = unwritten(shape_of(sizes));
      cpu::Copy(sizes, strides, dense_strides(sizes), sizeof(float)).run(source.data(), result.data(), pool);
      EXPECT_THAT(result, near(by_formula(Fn::kIdentity, sizes, {strides}, {source.data()}, pool), 0));
    }
  }
}

TEST_P(Elementwise, AChainMatchesItsStepsTakenSingly) {
  for (const Ints& sizes : kShapes) {
    const Ints dense = dense_strides(sizes);
    const Tensor x = noise(shape_of(sizes));
    const Tensor y = noise({product(sizes) + 8});
    for (const Ints& strides : layouts(sizes)) {
      const Tensor sum = by_formula(Fn::kAdd, sizes, {dense, strides}, {x.data(), y.data()}, pool);
      const Tensor expected = by_formula(Fn::kMultiply, sizes, {dense, dense}, {sum.data(), x.data()}, pool);
      const Tensor in_place = x.clone();
      cpu::Map(sizes, {dense, strides}, {{Fn::kAdd, {0, 1}}, {Fn::kMultiply, {2, 0}}})
          .run(std::array<const void*, 2>{in_place.data(), y.data()}, floats(in_place), pool);
      EXPECT_THAT(in_place, near(expected));
    }
  }
}

}  // namespace
}  // namespace pirogue::test
