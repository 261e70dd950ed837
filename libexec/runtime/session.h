#pragma once

#include <list>
#include <memory>

#include "libconvert/model/model.h"
#include "libexec/runtime/executable.h"

namespace pirogue {

// The program's inputs that its outputs need, in its own order.
std::vector<const ir::Value*> needed_inputs(const ir::Program& program);

// Runs a model, which must outlive it. Tensors are given for needed_inputs(), and must fit them.
class Session {
 public:
  Session(const Model& model, const RunOptions& options);

  NamedTensors run(std::span<const Tensor> inputs, std::vector<double>* task_seconds = nullptr);

  // The stages that such inputs go through, for looking at.
  std::unique_ptr<Compilation> compile(std::span<const Tensor> inputs);
  // From the cache, if it is there.
  const Executable& executable_for(std::span<const Tensor> inputs);
  // Compiles anew, and puts the result in the cache.
  const Executable& prepare(std::span<const Tensor> inputs);

  cpu::ThreadPool& pool() { return pool_; }

 private:
  struct Entry {
    std::vector<TensorType> types;
    // The inputs that sizes were computed from. The executable serves only while they hold just this.
    std::map<int64_t, Tensor> pinned;
    Executable executable;

    bool serves(std::span<const Tensor> inputs) const;
  };

  std::unique_ptr<Compilation> compile(std::span<const Tensor> inputs, std::map<int64_t, Tensor>& pinned);

  const Model& model_;
  RunOptions options_;
  std::vector<const ir::Value*> inputs_;
  std::vector<std::string> output_names_;
  core::Pins pins_;
  cpu::ThreadPool pool_;
  cpu::ConstantStore constants_;
  std::list<Entry> cache_;  // the most recently used first
  GrowingBuffer arena_;
};

}  // namespace pirogue
