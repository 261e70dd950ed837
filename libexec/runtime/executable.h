#pragma once

#include "kernels/cpu/copy.h"
#include "libexec/cpu/constant_store.h"
#include "libexec/cpu/kernel.h"
#include "libexec/runtime/compilation.h"

namespace pirogue {

// A compilation with its kernels prepared and its constants in place. It keeps nothing of the graph.
class Executable {
 public:
  Executable(const Compilation& compilation, cpu::ConstantStore& constants, bool optimize);

  int64_t arena_bytes() const { return arena_bytes_; }

  // The time of each task, rank by rank, is added to `seconds` if that is given.
  std::vector<Tensor> run(std::span<const Tensor> inputs, std::byte* arena, cpu::ThreadPool& pool,
                          std::vector<double>* seconds = nullptr) const;

  // How each task is done, in the same order.
  std::vector<std::string_view> methods() const;

 private:
  struct Location {
    static constexpr int64_t kArena = -1;
    static constexpr int64_t kConstant = -2;

    int64_t input = kConstant;  // or the index of an input
    int64_t offset = 0;         // in bytes
    Storage constant;
  };

  struct Step {
    cpu::Kernel kernel;
    absl::InlinedVector<Location, 3> operands;
    Location result;
    const ir::Op* source;
    bool is_collective;
  };

  struct OutputPart {
    size_t output;
    Location source;
    int64_t offset;
    cpu::Copy copy;
  };

  class Run;

  void add_rank(const Compilation& compilation, int64_t rank, const cpu::KernelContext& context);

  std::vector<Step> steps_;
  std::vector<size_t> rank_ends_;  // where each rank's steps end
  std::vector<TensorType> output_types_;
  std::vector<OutputPart> output_parts_;
  int64_t arena_bytes_ = 0;
};

}  // namespace pirogue
