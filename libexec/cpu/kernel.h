// Choosing and preparing the CPU kernel for a task.
#pragma once

#include <functional>
#include <span>

#include "kernels/cpu/thread_pool.h"
#include "libexec/optimize/schedule.h"

namespace pirogue::cpu {

class ConstantStore;

using Operands = std::span<const void* const>;
using Launch = std::function<void(Operands operands, void* result, ThreadPool& pool)>;

struct Kernel {
  Launch launch;
  std::string_view method;       // where there is a choice
  bool holds_weights = false;    // operand 1 has been packed, and is not to be passed
  bool takes_unaligned = false;  // so it can read a mapped file as it is
};

struct KernelContext {
  ConstantStore& constants;
  // Whether a kernel may trade a little rounding for fewer multiplications.
  bool allows_winograd;
};

// For any task but a collective.
Kernel make_kernel(const Task& task, const KernelContext& context);

// The parts of make_kernel, by kind of op.
Kernel conv_kernel(const Task& task, const KernelContext& context);
Kernel matmul_kernel(const Task& task, const KernelContext& context);
Kernel resize_kernel(const Task& task, const KernelContext& context);
Kernel recurrent_kernel(const Task& task, const KernelContext& context);
Kernel plain_kernel(const Task& task);

// Where each matrix of a matmul's operand starts, in the order of the result's matrices.
std::vector<int64_t> matrix_offsets(const Access& operand, const Ints& result_sizes);

}  // namespace pirogue::cpu
