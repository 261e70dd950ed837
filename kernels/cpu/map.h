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
  // Bit i of `bool_inputs` says that input i holds bools, which are read as 0 and 1.
  Map(const Ints& sizes, std::vector<Ints> input_strides, std::vector<Instruction> program, uint32_t bool_inputs = 0);
  void run(std::span<const void* const> inputs, float* output, ThreadPool& pool) const;

 private:
  Tiling tiling_;
  std::vector<Instruction> program_;
  uint32_t bool_inputs_;
};

}  // namespace pirogue::cpu
