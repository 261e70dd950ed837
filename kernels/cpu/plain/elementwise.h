#pragma once

#include <span>
#include <vector>

#include "kernels/common/dtype.h"
#include "kernels/common/elementwise.h"
#include "kernels/cpu/thread_pool.h"
#include "kernels/cpu/tiling.h"

namespace pirogue::cpu::plain {

// One elementwise function over strided operands of any dtypes, by its scalar formula. The identity is a cast.
class Elementwise {
 public:
  Elementwise(Fn fn, const Ints& sizes, std::vector<Ints> strides, std::vector<DType> dtypes, DType result);
  void run(std::span<const void* const> operands, void* result, ThreadPool& pool) const;

 private:
  Fn fn_;
  Tiling tiling_;
  std::vector<DType> dtypes_;
  DType result_;
};

}  // namespace pirogue::cpu::plain
