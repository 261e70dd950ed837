#include "libexec/runtime/executable.h"

#include <chrono>

#include "libexec/cpu/collectives.h"
#include "libexec/cpu/launch.h"

namespace pirogue {

Executable::Executable(const Compilation& compilation, cpu::ConstantStore& constants, bool optimize) {
  for (const core::Value output : compilation.simplified) output_types_.push_back(output.type());
  for (int64_t rank = 0; rank < std::ssize(compilation.ranks); ++rank)
    add_rank(compilation, rank, {constants, optimize});
}

void Executable::add_rank(const Compilation& compilation, int64_t rank, const cpu::KernelContext& context) {
  const int64_t ranks = std::ssize(compilation.ranks);
  const Schedule& schedule = compilation.ranks[rank].schedule;
  const MemoryPlan& memory = compilation.ranks[rank].memory;
  const auto locate = [&](const Access& access, bool must_be_aligned) -> Location {
    const int64_t offset = access.offset * size_of(access.base.dtype());
    if (access.base->is_constant)
      return {Location::kConstant, offset, context.constants.dense(access.base, must_be_aligned)};
    if (const auto* input = access.base.as<core::Input>()) return {input->index, offset};
    return {Location::kArena, arena_bytes_ + memory.offsets.at(access.base->id) + offset};
  };

  steps_.reserve(schedule.tasks.size() * ranks);
  for (const Task& task : schedule.tasks) {
    const bool is_collective = cpu::is_collective(task.op);
    Step& step = steps_.emplace_back(
        Step{is_collective ? cpu::collective_kernel(task.op, ranks) : cpu::make_kernel(task, context),
             {},
             locate(task.result, true),
             task.op->source,
             is_collective});
    for (size_t i = 0; i < task.operands.size(); ++i) {
      const bool is_held = i == 1 && step.kernel.holds_weights;
      step.operands.push_back(is_held ? Location{} : locate(task.operands[i], !step.kernel.takes_unaligned));
    }
  }
  rank_ends_.push_back(steps_.size());

  for (size_t i = 0; i < schedule.outputs.size(); ++i) {
    const Placement placement = compilation.placement(compilation.simplified[i]);
    if (!placement.is_sharded() && rank > 0) continue;
    const Access& part = schedule.outputs[i];
    const Ints whole = known_sizes(output_types_[i].shape);
    const Ints strides = dense_strides(whole);
    const int64_t size = size_of(part.value.dtype());
    const int64_t first =
        placement.is_sharded() ? Shard::of(whole[placement.dim], ranks, rank).begin * strides[placement.dim] : 0;
    output_parts_.push_back(
        {i, locate(part, false), first * size, cpu::Copy(part.value.sizes(), part.strides, strides, size)});
  }
  arena_bytes_ += memory.bytes;
}

// Ranks take turns on the whole pool. Each runs up to its next collective; when all are there, they exchange.
class Executable::Run {
 public:
  Run(const Executable& executable, std::span<const Tensor> inputs, std::byte* arena, cpu::ThreadPool& pool,
      std::vector<double>* seconds)
      : steps_(executable.steps_),
        ends_(executable.rank_ends_),
        inputs_(inputs),
        arena_(arena),
        pool_(pool),
        seconds_(seconds) {
    next_.insert(next_.end(), ends_.begin(), ends_.end() - 1);
  }

  void finish() {
    for (size_t waiting = advance(); waiting > 0; waiting = advance()) {
      if (waiting < next_.size())
        throw std::runtime_error("deadlock: some ranks wait at a collective that the others lack");
      operands_.clear();
      for (const size_t index : next_) operands_.push_back(address(steps_[index].operands[0]));
      for (size_t& index : next_) launch(index++);
    }
  }

  std::byte* address(const Location& location) const {
    if (location.input >= 0) return inputs_[location.input].data() + location.offset;
    return (location.input == Location::kArena ? arena_ : location.constant.get()) + location.offset;
  }

 private:
  // Gives the number of ranks that have stopped at a collective.
  size_t advance() {
    size_t waiting = 0;
    for (size_t rank = 0; rank < next_.size(); ++rank) {
      size_t& index = next_[rank];
      for (; index < ends_[rank] && !steps_[index].is_collective; ++index) {
        operands_.clear();
        for (const Location& operand : steps_[index].operands) operands_.push_back(address(operand));
        launch(index);
      }
      waiting += index < ends_[rank] ? 1 : 0;
    }
    return waiting;
  }

  void launch(size_t index) {
    using Clock = std::chrono::steady_clock;
    const Step& step = steps_[index];
    const Clock::time_point start = seconds_ != nullptr ? Clock::now() : Clock::time_point();
    cpu::launch(step.kernel.launch, step.source, operands_, address(step.result), pool_);
    if (seconds_ != nullptr) (*seconds_)[index] += std::chrono::duration<double>(Clock::now() - start).count();
  }

  const std::vector<Step>& steps_;
  const std::vector<size_t>& ends_;
  std::span<const Tensor> inputs_;
  std::byte* arena_;
  cpu::ThreadPool& pool_;
  std::vector<double>* seconds_;
  absl::InlinedVector<size_t, 8> next_{0};  // each rank's next step
  absl::InlinedVector<const void*, 32> operands_;
};

std::vector<Tensor> Executable::run(std::span<const Tensor> inputs, std::byte* arena, cpu::ThreadPool& pool,
                                    std::vector<double>* seconds) const {
  if (seconds != nullptr) seconds->resize(steps_.size());
  Run run(*this, inputs, arena, pool, seconds);
  run.finish();
  std::vector<Tensor> outputs(output_types_.begin(), output_types_.end());
  for (const OutputPart& part : output_parts_)
    part.copy.run(run.address(part.source), outputs[part.output].data() + part.offset, pool);
  return outputs;
}

std::vector<std::string_view> Executable::methods() const {
  std::vector<std::string_view> methods;
  for (const Step& step : steps_) methods.push_back(step.kernel.method);
  return methods;
}

}  // namespace pirogue
