// A float32 recurrent layer. Sequences advance together, so that each step is one product of those still running.
#pragma once

#include "kernels/common/recurrent_shape.h"
#include "kernels/cpu/gemm_block.h"
#include "kernels/cpu/thread_pool.h"

namespace pirogue::cpu {

class Recurrent {
 public:
  // Its cell must be a tuned one; see cells.h.
  explicit Recurrent(const RecurrentShape& shape);

  int64_t packed_floats() const { return early_.floats() + late_.floats(); }
  void pack(const float* weights, float* packed, ThreadPool& pool) const;

  // The weights among the operands are the packed ones.
  void run(const RecurrentOperands<float>& operands, float* states, ThreadPool& pool) const;

 private:
  void multiply(std::span<const float* const> rows, const PanelLayout& layout, const float* packed, float* sums,
                ThreadPool& pool) const;
  // `group` numbers some sequences, the longest first.
  void run_group(std::span<const int64_t> group, const RecurrentOperands<float>& operands, float* states,
                 ThreadPool& pool) const;

  RecurrentShape shape_;
  PanelLayout late_;   // the columns of the weights that wait for the reset gate, if any do
  PanelLayout early_;  // the others
  Runs runs_;
};

}  // namespace pirogue::cpu
