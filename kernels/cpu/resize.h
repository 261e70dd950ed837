#pragma once

#include <vector>

#include "kernels/common/image.h"
#include "kernels/cpu/epilogue.h"
#include "kernels/cpu/thread_pool.h"

namespace pirogue::cpu {

// Nearest and bilinear resizing of a dense image. The output has a row per pixel.
class Resize {
 public:
  explicit Resize(const ResizeShape& shape);
  void run(const float* input, const Output& output, ThreadPool& pool) const;

 private:
  ResizeShape shape_;
  std::vector<ResizeTap> columns_;
};

}  // namespace pirogue::cpu
