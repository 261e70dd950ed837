#include <algorithm>

#include "kernels/cpu/conv.h"
#include "kernels/cpu/gemm.h"
#include "kernels/cpu/winograd_transforms.h"

namespace pirogue::cpu {
namespace {

using winograd::kOutputSide;
using winograd::kPositions;

PanelLayout position_layout(const ConvShape& shape) { return {shape.in.channels, shape.out.channels}; }

int64_t tiles_across(const ConvShape& shape) { return ceil_div(shape.out.width, kOutputSide); }
int64_t tiles_down(const ConvShape& shape) { return ceil_div(shape.out.height, kOutputSide); }
int64_t tile_count(const ConvShape& shape) { return shape.out.batch * tiles_down(shape) * tiles_across(shape); }

int64_t packed_floats(const ConvShape& shape) { return kPositions * position_layout(shape).floats(); }

void pack(const ConvShape& shape, const float* weights, const float* scale, float* packed, ThreadPool& pool) {
  const PanelLayout layout = position_layout(shape);
  const int64_t depth = layout.depth() * shape.taps();
  pool.for_each(layout.panels(), [&](int64_t panel) {
    const int64_t first = layout.first_column(panel);
    const PanelLayout taps_layout(depth, layout.first_column(panel + 1) - first);
    thread_local GrowingBuffer buffer;
    auto* const taps = buffer.reserve<float>(taps_layout.floats());
    pack_matrix(taps_layout, {weights + first * depth, shape.taps(), depth}, shape.taps(),
                scale != nullptr ? scale + first : nullptr, taps, pool);
    winograd::transform_filters(taps, layout.depth() * layout.width(panel), packed + layout.offset(panel),
                                layout.floats());
  });
}

// The transformed inputs and the products of some consecutive tiles, each as [position, tile, channel].
class TileBatch {
 public:
  TileBatch(const ConvShape& shape, int64_t first, int64_t count)
      : shape_(shape),
        first_(first),
        count_(count),
        input_stride_(spread(count * shape.in.channels)),
        product_stride_(spread(count * shape.out.channels)) {
    thread_local GrowingBuffer buffer;
    // A position's products go where inputs already used up lay, or before them, which halves the cache needed.
    const int64_t lead = product_stride_ + (kPositions - 1) * std::max<int64_t>(product_stride_ - input_stride_, 0);
    products_ = buffer.reserve<float>(kPositions * (input_stride_ + product_stride_));
    overlapped_inputs_ = products_ + lead;
  }

  // `pool` is null for a batch that one thread does alone.
  void convolve(const ImageView& input, const float* packed, const Output& output, ThreadPool* pool) const {
    const auto each = [&](int64_t count, absl::FunctionRef<void(int64_t)> task) {
      if (pool != nullptr) return pool->for_each(count, task);
      for (int64_t index = 0; index < count; ++index) task(index);
    };
    float* const inputs = pool == nullptr ? overlapped_inputs_ : products_ + kPositions * product_stride_;
    const PanelLayout layout = position_layout(shape_);
    each(count_, [&](int64_t index) {
      winograd::transform_input(shape_, input, tile(index), inputs + index * layout.depth(), input_stride_);
    });
    each(kPositions, [&](int64_t position) {
      multiply_rows(inputs + position * input_stride_, layout.depth(), {0, count_, 0, layout.panels()}, layout,
                    packed + position * layout.floats(),
                    {products_ + position * product_stride_, layout.columns(), {}});
    });
    each(count_, [&](int64_t index) {
      winograd::transform_output(shape_, products_ + index * layout.columns(), product_stride_, tile(index), output);
    });
  }

 private:
  // An odd number of cache lines, so that the 36 positions fall into different sets.
  static int64_t spread(int64_t floats) { return (ceil_div(floats, 16) | 1) * 16; }

  winograd::Tile tile(int64_t index) const {
    const int64_t line = (first_ + index) / tiles_across(shape_);
    return {line / tiles_down(shape_), line % tiles_down(shape_) * kOutputSide,
            (first_ + index) % tiles_across(shape_) * kOutputSide};
  }

  const ConvShape& shape_;
  int64_t first_;
  int64_t count_;
  int64_t input_stride_;
  int64_t product_stride_;
  float* products_;
  float* overlapped_inputs_;
};

void run(const ConvShape& shape, const ImageView& input, const float* packed, const Output& output, ThreadPool& pool) {
  const int64_t tiles = tile_count(shape);
  // A batch should stay in the second-level cache, but all the weights pass through once per batch.
  constexpr int64_t kBatchFloats = 48 * 1024;
  const int64_t widest = std::max(shape.in.channels, shape.out.channels);
  const int64_t batch = widest > 128 ? 4 * kRowMultiple : round_up(kBatchFloats / (kPositions * widest), kRowMultiple);
  if (tiles < 3 * batch * pool.threads() && widest > 64) {
    return TileBatch(shape, 0, tiles).convolve(input, packed, output, &pool);
  }
  const int64_t size = std::min(batch, round_up(ceil_div(tiles, pool.threads()), kRowMultiple / 2));
  pool.for_each(ceil_div(tiles, size), [&](int64_t index) {
    TileBatch(shape, index * size, std::min(size, tiles - index * size)).convolve(input, packed, output, nullptr);
  });
}

}  // namespace

bool winograd_pays(const ConvShape& shape) {
  const auto fits = [](const Window& window) {
    return window.kernel == 3 && window.stride == 1 && window.dilation == 1;
  };
  if (!fits(shape.y) || !fits(shape.x) || shape.groups != 1) return false;
  // In multiply-adds. With few tiles the time goes into reading weights that are four times as large.
  const int64_t pairs = shape.in.channels * shape.out.channels;
  const int64_t transforms = 700 * (round_up(shape.in.channels, 8) + round_up(shape.out.channels, 8));
  const int64_t tiles = tile_count(shape);
  return std::max<int64_t>(tiles, 16) * kPositions * pairs + tiles * transforms < shape.out.pixels() * 9 * pairs;
}

const ConvMethod kWinogradConv{"winograd", packed_floats, pack, run};

}  // namespace pirogue::cpu
