#include "kernels/cpu/plain/dense.h"
#include "kernels/cpu/pool.h"
#include "kernels/cpu/resize.h"
#include "tests/support/kernel_test.h"

namespace pirogue::test {
namespace {

PIROGUE_KERNEL_SUITE(Image);

TEST_P(Image, PoolingMatchesItsTwin) {
  for (const Pooling pooling : {Pooling::kMax, Pooling::kAverage, Pooling::kAverageWithPadding}) {
    for (const int64_t channels : {1, 8, 19, 70}) {
      for (const bool adaptive : {false, true}) {
        const PoolShape shape{{2, 7, 9, channels}, {2, 4, 5, channels}, {3, 2, 1, 1}, {2, 2, 1, 0}, pooling, adaptive};
        const Tensor input = noise({shape.in.elements()});
        std::vector<double> expected(shape.out.elements());
        cpu::plain::pool(shape, input.elements<double>().data(), expected.data());
        const Tensor result = unwritten({shape.out.elements()});
        cpu::pool_image(shape, floats(input), floats(result), pool);
        EXPECT_THAT(result, near(f32(result.shape(), expected)));
      }
    }
  }
}

TEST_P(Image, ResizingMatchesItsTwin) {
  for (const Sampling sampling :
       {Sampling::kNearestBelow, Sampling::kNearestRounded, Sampling::kLinear, Sampling::kLinearCentred}) {
    for (const int64_t channels : {1, 2, 16, 21}) {
      for (const int64_t size : {1, 3, 23}) {
        const float step = 1 / static_cast<float>(size);
        const ResizeShape shape{{2, 7, 5, channels}, {2, size, size, channels}, sampling, 7 * step, 5 * step};
        const Tensor input = noise({shape.in.elements()});
        std::vector<double> expected(shape.out.elements());
        cpu::plain::resize(shape, input.elements<double>().data(), expected.data());
        const Tensor result = unwritten({shape.out.pixels(), channels});
        cpu::Resize(shape).run(floats(input), {floats(result), channels, {}}, pool);
        EXPECT_THAT(result, near(f32(result.shape(), expected)));
        const SampleEpilogue epilogue(shape.out.pixels(), channels);
        cpu::Resize(shape).run(floats(input), epilogue.into(result), pool);
        EXPECT_THAT(result, near(epilogue.applied_to(expected)));
      }
    }
  }
}

}  // namespace
}  // namespace pirogue::test
