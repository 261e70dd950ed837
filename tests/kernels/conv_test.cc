#include "kernels/cpu/conv.h"

#include "kernels/cpu/conv_separable.h"
#include "kernels/cpu/plain/dense.h"
#include "tests/support/kernel_test.h"

namespace pirogue::test {
namespace {

PIROGUE_KERNEL_SUITE(Conv);

ConvShape shape_for(ImageSizes in, int64_t filters, Window y, Window x, int64_t groups = 1) {
  const auto outputs = [](int64_t size, Window window) {
    return (size + 2 * window.pad - window.extent()) / window.stride + 1;
  };
  return {in, {in.batch, outputs(in.height, y), outputs(in.width, x), filters}, y, x, groups};
}

cpu::ImageView dense_view(const Tensor& image, ImageSizes sizes) {
  return {floats(image), sizes.height * sizes.width * sizes.channels, sizes.width * sizes.channels, sizes.channels, 1};
}

// Random weights, packed, and what the plain twin makes of an image with them.
struct Layer {
  Tensor packed;
  SampleEpilogue epilogue;
  Tensor expected;

  Layer(const cpu::ConvMethod& method, const ConvShape& shape, const Tensor& image, cpu::ThreadPool& pool)
      : packed(unwritten({method.packed_floats(shape)})), epilogue(shape.out.pixels(), shape.out.channels) {
    const Tensor weights = noise({shape.out.channels, shape.group_channels(), shape.taps()});
    const Tensor scale = noise({shape.out.channels});
    method.pack(shape, floats(weights), floats(scale), floats(packed), pool);
    std::vector<double> sums(shape.out.elements());
    cpu::plain::conv(shape, image.elements<double>().data(), weights.elements<double>().data(), sums.data());
    for (size_t i = 0; i < sums.size(); ++i) sums[i] *= floats(scale)[i % shape.out.channels];
    expected = epilogue.applied_to(sums);
  }
};

void check(const cpu::ConvMethod& method, const ConvShape& shape, cpu::ThreadPool& pool) {
  const Tensor image = noise({shape.in.elements()});
  const Layer layer(method, shape, image, pool);
  const Tensor result = unwritten(layer.expected.shape());
  method.run(shape, dense_view(image, shape.in), floats(layer.packed), layer.epilogue.into(result), pool);
  EXPECT_THAT(result, near(layer.expected, 2e-4))
      << fmt::format("{} x {} x {} to {} channels, window {} by {}", shape.in.height, shape.in.width, shape.in.channels,
                     shape.out.channels, shape.y.fields(), shape.x.fields());
}

const std::vector<Window> kWindows{{1, 1, 1, 0}, {1, 2, 1, 0}, {3, 1, 1, 1}, {3, 2, 1, 1}, {3, 1, 1, 0}, {5, 1, 1, 2},
                                   {5, 2, 1, 2}, {2, 3, 1, 0}, {3, 1, 2, 2}, {7, 1, 1, 3}, {3, 1, 1, 4}, {2, 1, 1, -1}};

TEST_P(Conv, DirectMatchesItsTwin) {
  for (const Window& y : kWindows) {
    for (const Window& x : kWindows) check(cpu::kDirectConv, shape_for({2, 5, 9, 3}, 11, y, x), pool);
    check(cpu::kDirectConv, shape_for({1, 6, 7, 6}, 9, y, y, 3), pool);
    check(cpu::kDirectConv, shape_for({2, 4, 401, 2}, 5, y, y), pool);
  }
  check(cpu::kDirectConv, shape_for({1, 4, 5, 200}, 70, kWindows[2], kWindows[2]), pool);
  check(cpu::kDirectConv, shape_for({1, 70, 45, 4}, 8, kWindows[2], kWindows[2]), pool);
}

TEST_P(Conv, DepthwiseMatchesItsTwin) {
  for (const Window& window : kWindows) {
    for (const int64_t width : {4, 5, 7, 8, 12, 13, 21, 40}) {
      for (const int64_t channels : {2, 16, 19}) {
        check(cpu::kDepthwiseConv, shape_for({2, 4, width, channels}, channels, window, window, channels), pool);
      }
    }
  }
}

TEST_P(Conv, WinogradMatchesItsTwin) {
  for (const int64_t pad : {0, 1, 2}) {
    const Window window{3, 1, 1, pad};
    check(cpu::kWinogradConv, shape_for({2, 3, 3, 1}, 1, window, window), pool);
    check(cpu::kWinogradConv, shape_for({2, 30, 23, 5}, 19, window, window), pool);
    check(cpu::kWinogradConv, shape_for({1, 17, 34, 21}, 4, window, window), pool);
    check(cpu::kWinogradConv, shape_for({1, 6, 9, 70}, 41, window, window), pool);
  }
}

TEST_P(Conv, SeparableMatchesTwoTwins) {
  for (const ImageSizes sizes : {ImageSizes{2, 37, 29, 11}, ImageSizes{1, 3, 5, 40}, ImageSizes{1, 2, 500, 8}}) {
    const ConvShape first = shape_for(sizes, sizes.channels, kWindows[2], kWindows[3], sizes.channels);
    const ConvShape second = shape_for(first.out, 90, {}, {});
    const Tensor image = noise({sizes.elements()});
    const Layer depthwise(cpu::kDepthwiseConv, first, image, pool);
    const Layer pointwise(cpu::kDirectConv, second, depthwise.expected, pool);
    const Tensor result = unwritten(pointwise.expected.shape());
    const cpu::SeparableConv conv{first, floats(depthwise.packed), depthwise.epilogue.into(result).epilogue,
                                  cpu::PanelLayout(sizes.channels, 90), floats(pointwise.packed)};
    conv.run(dense_view(image, sizes), pointwise.epilogue.into(result), pool);
    EXPECT_THAT(result, near(pointwise.expected, 1e-4));
  }
}

}  // namespace
}  // namespace pirogue::test
