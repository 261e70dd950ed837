// Two-dimensional convolution on channels-last images.
#pragma once

#include <cstdint>

#include "kernels/common/image.h"
#include "kernels/cpu/epilogue.h"
#include "kernels/cpu/thread_pool.h"

namespace pirogue::cpu {

struct ImageView {
  const float* data;
  int64_t batch_stride;
  int64_t row_stride;
  int64_t pixel_stride;
  int64_t channel_stride;

  const float* pixel(int64_t image, int64_t y, int64_t x) const {
    return data + image * batch_stride + y * row_stride + x * pixel_stride;
  }
};

// One way to convolve. Weights are packed once, each filter times its entry of `scale` if that is given; they need not
// be aligned. The output has a row per pixel.
struct ConvMethod {
  const char* name;
  int64_t (*packed_floats)(const ConvShape&);
  void (*pack)(const ConvShape&, const float* weights, const float* scale, float* packed, ThreadPool&);
  void (*run)(const ConvShape&, const ImageView&, const float* packed, const Output&, ThreadPool&);
};

// As a matrix product whose rows are the windows. It takes any shape and any strides; the others need consecutive
// channels.
extern const ConvMethod kDirectConv;
// One filter per channel.
extern const ConvMethod kDepthwiseConv;
// F(4x4, 3x3), with a quarter of the multiplications.
extern const ConvMethod kWinogradConv;

inline bool is_depthwise(const ConvShape& shape) {
  return shape.groups > 1 && shape.in.channels == shape.groups && shape.out.channels == shape.groups;
}

bool winograd_pays(const ConvShape& shape);

}  // namespace pirogue::cpu
