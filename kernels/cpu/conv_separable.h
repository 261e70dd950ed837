#pragma once

#include <cstdint>

#include "kernels/cpu/conv.h"
#include "kernels/cpu/gemm_block.h"

namespace pirogue::cpu {

// A depthwise convolution and the 1x1 convolution after it. What passes between them is made a few lines at a time and
// never leaves the cache.
struct SeparableConv {
  ConvShape depthwise;
  const float* depthwise_weights;
  Epilogue between;
  PanelLayout pointwise;
  const float* pointwise_weights;

  void run(const ImageView& input, const Output& output, ThreadPool& pool) const;
};

}  // namespace pirogue::cpu
