#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/elementwise.h"
#include "kernels/cpu/thread_pool.h"
#include "kernels/cpu/tiling.h"

namespace pirogue::cpu {

// Runs a chain of elementwise functions over strided float inputs, one tile at a time, so that only the last result
// leaves the first-level cache. The output is dense, and may be a dense input.
class Map {
 public:
  Map(const Ints& sizes, std::vector<Ints> input_strides, std::vector<Instruction> program);
  void run(std::span<const void* const> inputs, float* output, ThreadPool& pool) const;

 private:
  Tiling tiling_;
  std::vector<Instruction> program_;
};

}  // namespace pirogue::cpu
