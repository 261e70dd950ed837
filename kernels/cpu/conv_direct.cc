#include <algorithm>

#include "kernels/cpu/conv.h"
#include "kernels/cpu/gemm.h"

namespace pirogue::cpu {
namespace {

PanelLayout group_layout(const ConvShape& shape) {
  return {shape.taps() * shape.group_channels(), shape.group_filters()};
}

int64_t packed_floats(const ConvShape& shape) { return shape.groups * group_layout(shape).floats(); }

void pack(const ConvShape& shape, const float* weights, const float* scale, float* packed, ThreadPool& pool) {
  const PanelLayout layout = group_layout(shape);
  pool.for_each(shape.groups, [&](int64_t group) {
    const int64_t first = group * layout.columns();
    pack_matrix(layout, {weights + first * layout.depth(), shape.taps(), layout.depth()}, shape.taps(),
                scale != nullptr ? scale + first : nullptr, packed + group * layout.floats(), pool);
  });
}

bool stays_inside(const Window& window, int64_t size, int64_t outputs) {
  return window.pad == 0 && window.source(outputs - 1, window.kernel - 1) < size;
}

// Copies what some output pixels of one image read into `band`, with its padding and with consecutive channels. Pixels
// that lie in one line need only their own stretch of the input.
class Band {
 public:
  Band(const ConvShape& shape, int64_t first_pixel, int64_t end_pixel) : shape_(shape) {
    const int64_t first_line = first_pixel / shape.out.width;
    const int64_t last_line = (end_pixel - 1) / shape.out.width;
    const bool one_line = first_line == last_line;
    top_ = shape.y.source(first_line, 0);
    height_ = (last_line - first_line) * shape.y.stride + shape.y.extent();
    left_ = shape.x.source(one_line ? first_pixel % shape.out.width : 0, 0);
    width_ = ((one_line ? end_pixel - first_pixel : shape.out.width) - 1) * shape.x.stride + shape.x.extent();
  }

  // The result is indexed like the input, from minus the padding on.
  ImageView fill(const ImageView& input, int64_t image) const {
    const int64_t channels = shape_.in.channels;
    thread_local GrowingBuffer buffer;
    auto* const band = buffer.reserve<float>(height_ * width_ * channels);
    const int64_t begin = std::clamp<int64_t>(-left_, 0, width_);
    const int64_t end = std::clamp(shape_.in.width - left_, begin, width_);
    for (int64_t line = 0; line < height_; ++line) {
      float* const target = band + line * width_ * channels;
      const int64_t y = top_ + line;
      const int64_t copied = y >= 0 && y < shape_.in.height ? end - begin : 0;
      std::fill(target, target + begin * channels, 0.0F);
      copy_matrix({input.pixel(image, y, left_ + begin), input.pixel_stride, input.channel_stride}, copied, channels,
                  target + begin * channels, channels);
      std::fill(target + (begin + copied) * channels, target + width_ * channels, 0.0F);
    }
    return {band - (top_ * width_ + left_) * channels, 0, width_ * channels, channels, 1};
  }

 private:
  const ConvShape& shape_;
  int64_t top_;
  int64_t height_;
  int64_t left_;
  int64_t width_;
};

Runs window_runs(const ConvShape& shape, const ImageView& source, int64_t group) {
  const int64_t channels = shape.group_channels();
  const int64_t joined = shape.x.dilation == 1 && source.pixel_stride == channels ? shape.x.kernel : 1;
  Runs runs;
  for (int64_t ky = 0; ky < shape.y.kernel; ++ky) {
    for (int64_t kx = 0; kx < shape.x.kernel; kx += joined) {
      const int64_t tap = ky * shape.y.dilation * source.row_stride + kx * shape.x.dilation * source.pixel_stride;
      add_run(runs, tap + group * channels, joined * channels);
    }
  }
  return runs;
}

// Computes some pixels of one image, which `block` numbers from that image's first.
void convolve_block(const ConvShape& shape, const ImageView& source, int64_t image, const GemmGrid::Block& block,
                    const float* packed, const Output& output) {
  thread_local GrowingBuffer buffer;
  auto** const rows = buffer.reserve<const float*>(block.rows);
  int64_t y = block.first_row / shape.out.width;
  int64_t x = block.first_row % shape.out.width;
  for (int64_t row = 0; row < block.rows; ++row) {
    rows[row] = source.pixel(image, shape.y.source(y, 0), shape.x.source(x, 0));
    if (++x == shape.out.width) x = 0, ++y;
  }
  const PanelLayout layout = group_layout(shape);
  for (int64_t group = 0; group < shape.groups; ++group) {
    multiply_block({{rows, rows + block.rows},
                    window_runs(shape, source, group),
                    layout,
                    packed + group * layout.floats(),
                    block.first_panel,
                    block.end_panel,
                    output.from(block.first_row, group * layout.columns())});
  }
}

void run(const ConvShape& shape, const ImageView& input, const float* packed, const Output& output, ThreadPool& pool) {
  const PanelLayout layout = group_layout(shape);
  const bool in_place = input.channel_stride == 1 && stays_inside(shape.y, shape.in.height, shape.out.height) &&
                        stays_inside(shape.x, shape.in.width, shape.out.width);
  const bool is_matmul = in_place && shape.groups == 1 && shape.y == Window{} && shape.x == Window{} &&
                         input.row_stride == shape.out.width * input.pixel_stride &&
                         input.batch_stride == shape.out.height * input.row_stride;
  if (is_matmul) return gemm(input.data, shape.out.pixels(), input.pixel_stride, layout, packed, output, pool);

  const int64_t image_pixels = shape.out.height * shape.out.width;
  // Whole lines, so that each band is used to the full.
  const GemmGrid grid(shape.out.pixels(), in_place ? kRowMultiple : shape.out.width,
                      PanelLayout(layout.depth() * shape.groups, layout.columns()), pool);
  pool.for_each(grid.count(), [&](int64_t index) {
    const GemmGrid::Block whole = grid.block(index);
    for (int64_t pixel = whole.first_row; pixel < whole.first_row + whole.rows;) {
      constexpr int64_t kMostPixels = 32 * kRowMultiple;
      const int64_t image = pixel / image_pixels;
      GemmGrid::Block block = whole;
      block.first_row = pixel % image_pixels;
      block.rows = std::min({whole.first_row + whole.rows - pixel, image_pixels - block.first_row, kMostPixels});
      if (shape.out.width > kMostPixels / 2) {
        block.rows = std::min(block.rows, shape.out.width - block.first_row % shape.out.width);
      }
      const ImageView source =
          in_place ? input : Band(shape, block.first_row, block.first_row + block.rows).fill(input, image);
      convolve_block(shape, source, image, block, packed, output.from(image * image_pixels, 0));
      pixel += block.rows;
    }
  });
}

}  // namespace

const ConvMethod kDirectConv{"direct", packed_floats, pack, run};

}  // namespace pirogue::cpu
