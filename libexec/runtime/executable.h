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

  // An input whose storage has no other owner may be overwritten.
  // The time of each task, rank by rank, is added to `seconds` if that is given.
  std::vector<Tensor> run(std::span<const Tensor> inputs, std::byte* arena, cpu::ThreadPool& pool,
                          std::vector<double>* seconds = nullptr) const;

  // How each task is done, in the same order.
  std::vector<std::string_view> methods() const;

 private:
  struct Location {
    enum class Kind : uint8_t { kConstant, kArena, kInput, kOutput };
    Kind kind = Kind::kConstant;
    int64_t offset = 0;  // in bytes
    size_t index = 0;    // of the input or output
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

  struct Output {
    static constexpr size_t kNone = SIZE_MAX;
    TensorType type;
    size_t same_as = kNone;     // the input that it is, unchanged
    size_t overwrites = kNone;  // the input whose storage it takes, if nothing else holds that
  };
  class Run;

  absl::flat_hash_map<size_t, size_t> place_outputs(const Schedule& schedule);
  void add_rank(const Compilation& compilation, int64_t rank, const cpu::KernelContext& context);

  std::vector<Step> steps_;
  std::vector<size_t> rank_ends_;  // where each rank's steps end
  std::vector<Output> outputs_;
  std::vector<OutputPart> output_parts_;
  int64_t arena_bytes_ = 0;
};

}  // namespace pirogue
