#pragma once

#include <array>
#include <cstdint>

#include "kernels/common/elementwise.h"

namespace pirogue::cpu {

// What happens to a matmul's or convolution's sums before they are stored, in this order:
//
//   + bias, + residual, activation, * scale + shift, + residual if `residual_last`
//
// Any part may be missing. All arrays but the residual have one entry per output column. An activation that is not a
// cheap one has one operand, ends the epilogue, and is applied to each block of output while that is in cache.
struct Epilogue {
  const float* bias = nullptr;
  const float* residual = nullptr;
  int64_t residual_stride = 0;
  bool residual_last = false;
  Fn activation = Fn::kIdentity;
  std::array<const float*, 2> arguments{};  // the activation's further operands
  const float* scale = nullptr;
  const float* shift = nullptr;  // present whenever the scale is

  bool is_empty() const {
    return bias == nullptr && residual == nullptr && activation == Fn::kIdentity && scale == nullptr;
  }
};

// Where a kernel's result goes: rows that start `stride` apart, by way of an epilogue.
struct Output {
  float* data = nullptr;
  int64_t stride = 0;
  Epilogue epilogue;

  // The part that starts at the given row and column.
  Output from(int64_t row, int64_t column) const;

  // Applies the activation, if it is not a cheap one, to a block that has been stored.
  void finish(int64_t rows, int64_t columns) const;
};

}  // namespace pirogue::cpu
