#include "kernels/cpu/conv_separable.h"

#include "kernels/cpu/conv_depthwise.h"
#include "kernels/cpu/gemm.h"

namespace pirogue::cpu {

void SeparableConv::run(const ImageView& input, const Output& output, ThreadPool& pool) const {
  const int64_t width = depthwise.out.width;
  const int64_t channels = depthwise.out.channels;
  const auto middle = [&](int64_t first_pixel, int64_t pixels, GrowingBuffer& buffer) {
    Output part = Output{nullptr, 0, between}.from(first_pixel, 0);
    part.data = buffer.reserve<float>(pixels * channels);
    part.stride = channels;
    return part;
  };
  thread_local GrowingBuffer buffer;
  const GemmGrid grid(depthwise.out.pixels(), width, pointwise, pool);
  if (grid.splits_columns()) {  // the blocks of a row would each compute the same lines
    const Output whole = middle(0, depthwise.out.pixels(), buffer);
    kDepthwiseConv.run(depthwise, input, depthwise_weights, whole, pool);
    return gemm(whole.data, depthwise.out.pixels(), channels, pointwise, pointwise_weights, output, pool);
  }
  pool.for_each(grid.count(), [&](int64_t index) {
    const GemmGrid::Block block = grid.block(index);
    const Output lines = middle(block.first_row, block.rows, buffer);
    const int64_t first_line = block.first_row / width;
    depthwise_lines(depthwise, input, depthwise_weights, first_line, first_line + block.rows / width, lines);
    multiply_rows(lines.data, channels, block, pointwise, pointwise_weights, output);
  });
}

}  // namespace pirogue::cpu
