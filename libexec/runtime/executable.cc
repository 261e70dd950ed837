#include "libexec/runtime/executable.h"

#include "libexec/cpu/collectives.h"
#include "libexec/cpu/launch.h"
#include "libexec/runtime/trace.h"

namespace pirogue {

namespace {

bool is_whole(const Access& access) {
  return access.is_dense() && access.offset == 0 && access.value.count() == access.base.count();
}

// A scatter into an input changes only some rows, so it had best work in place, if it is the last to read that.
const core::Input* overwritable_input(const Schedule& schedule, core::Value result) {
  if (result.as<core::Scatter>() == nullptr) return nullptr;
  const auto task = std::ranges::find(schedule.tasks, result, &Task::op);
  const Access& target = task->operands[0];
  auto readers = std::ranges::count(schedule.outputs, target.base, &Access::base);
  for (auto later = task; later != schedule.tasks.end(); ++later)
    readers += std::ranges::count(later->operands, target.base, &Access::base);
  return readers == 1 && is_whole(target) ? target.base.as<core::Input>() : nullptr;
}

}  // namespace

Executable::Executable(const Compilation& compilation, cpu::ConstantStore& constants, bool optimize) {
  for (const core::Value output : compilation.simplified) outputs_.push_back({output.type()});
  for (int64_t rank = 0; rank < std::ssize(compilation.ranks); ++rank)
    add_rank(compilation, rank, {constants, optimize});
}

// Gives, by node, the outputs that their tasks write directly.
absl::flat_hash_map<size_t, size_t> Executable::place_outputs(const Schedule& schedule) {
  absl::flat_hash_map<size_t, size_t> places;
  for (size_t i = 0; i < schedule.outputs.size(); ++i) {
    const core::Value base = schedule.outputs[i].base;
    if (base->is_constant || !is_whole(schedule.outputs[i])) continue;
    if (const auto* input = base.as<core::Input>()) {
      outputs_[i].same_as = input->index;
    } else if (places.emplace(base->id, i).second) {
      if (const core::Input* target = overwritable_input(schedule, base)) outputs_[i].overwrites = target->index;
    }
  }
  return places;
}

void Executable::add_rank(const Compilation& compilation, int64_t rank, const cpu::KernelContext& context) {
  const int64_t ranks = std::ssize(compilation.ranks);
  const Schedule& schedule = compilation.ranks[rank].schedule;
  const MemoryPlan& memory = compilation.ranks[rank].memory;
  const auto direct = ranks == 1 ? place_outputs(schedule) : absl::flat_hash_map<size_t, size_t>();
  const auto locate = [&](const Access& access, bool must_be_aligned) -> Location {
    using Kind = Location::Kind;
    const core::Value base = access.base;
    const int64_t offset = access.offset * size_of(base.dtype());
    if (base->is_constant) return {Kind::kConstant, offset, 0, context.constants.dense(base, must_be_aligned)};
    if (const auto* input = base.as<core::Input>()) return {Kind::kInput, offset, static_cast<size_t>(input->index)};
    if (const auto output = direct.find(base->id); output != direct.end())
      return {Kind::kOutput, offset, output->second};
    return {Kind::kArena, arena_bytes_ + memory.offsets.at(base->id) + offset};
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
    const auto written = direct.find(part.base->id);
    if (outputs_[i].same_as != Output::kNone || (written != direct.end() && written->second == i)) continue;
    const Ints whole = known_sizes(outputs_[i].type.shape);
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
  Run(const Executable& executable, std::span<const Tensor> inputs, std::span<const Tensor> outputs, std::byte* arena,
      cpu::ThreadPool& pool, std::vector<double>* seconds)
      : steps_(executable.steps_),
        ends_(executable.rank_ends_),
        inputs_(inputs),
        outputs_(outputs),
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
    switch (location.kind) {
      case Location::Kind::kArena: return arena_ + location.offset;
      case Location::Kind::kInput: return inputs_[location.index].data() + location.offset;
      case Location::Kind::kOutput: return outputs_[location.index].data() + location.offset;
      default: return location.constant.get() + location.offset;
    }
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
    const Step& step = steps_[index];
    const Stopwatch stopwatch(seconds_ != nullptr ? &(*seconds_)[index] : nullptr);
    cpu::launch(step.kernel.launch, step.source, operands_, address(step.result), pool_);
  }

  const std::vector<Step>& steps_;
  const std::vector<size_t>& ends_;
  std::span<const Tensor> inputs_;
  std::span<const Tensor> outputs_;
  std::byte* arena_;
  cpu::ThreadPool& pool_;
  std::vector<double>* seconds_;
  absl::InlinedVector<size_t, 8> next_{0};  // each rank's next step
  absl::InlinedVector<const void*, 32> operands_;
};

std::vector<Tensor> Executable::run(std::span<const Tensor> inputs, std::byte* arena, cpu::ThreadPool& pool,
                                    std::vector<double>* seconds) const {
  if (seconds != nullptr) seconds->resize(steps_.size());
  std::vector<Tensor> outputs;
  outputs.reserve(outputs_.size());
  for (const Output& output : outputs_) {
    const bool takes_over = output.overwrites != Output::kNone && inputs[output.overwrites].storage().use_count() == 1;
    const size_t input = takes_over ? output.overwrites : output.same_as;
    outputs.push_back(input != Output::kNone ? Tensor(output.type, inputs[input].storage()) : Tensor(output.type));
  }
  Run run(*this, inputs, outputs, arena, pool, seconds);
  run.finish();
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
