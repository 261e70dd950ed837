#include "libexec/runtime/session.h"

#include "libconvert/ir/cut.h"
#include "libconvert/model/obstacles.h"

namespace pirogue {

std::vector<const ir::Value*> needed_inputs(const ir::Program& program) {
  const std::vector<bool> read = ir::values_read(program);
  std::vector<const ir::Value*> inputs;
  for (const ir::Op* op : program.ops_named(ir::kInputOp)) {
    if (read[op->results[0]->index]) inputs.push_back(op->results[0]);
  }
  return inputs;
}

Session::Session(const Model& model, const RunOptions& options)
    : model_(model),
      options_(options),
      inputs_(needed_inputs(*model.program)),
      pins_(resolve_shards(*model.program, options)),
      pool_(options.threads > 0 ? options.threads : cpu::available_cores()),
      constants_(model.weights, pool_) {
  require_usable(model, Doubts::kIgnore);
  for (const ir::Op* op : model.program->ops_named(ir::kOutputOp))
    output_names_.push_back(op->attribute("name").text());
}

bool Session::Entry::serves(std::span<const Tensor> inputs) const {
  return std::ranges::equal(types, inputs, {}, {}, &Tensor::type) &&
         std::ranges::all_of(pinned, [&](const auto& pin) { return inputs[pin.first].bytes() == pin.second.bytes(); });
}

std::unique_ptr<Compilation> Session::compile(std::span<const Tensor> inputs, std::map<int64_t, Tensor>& pinned) {
  core::InputTypes types;
  for (size_t i = 0; i < inputs.size(); ++i) types.emplace_back(inputs_[i], inputs[i].type());
  const auto evaluate = [&](core::Value value) {
    for (const core::Value part : core::in_order({&value, 1}, core::Constants::kAsLeaves)) {
      const auto* input = part.as<core::Input>();
      if (input != nullptr && !pinned.contains(input->index))
        pinned.emplace(input->index, inputs[input->index].clone());
    }
    return constants_.evaluate(value, inputs);
  };
  return std::make_unique<Compilation>(*model_.program, types, pins_, options_, evaluate);
}

std::unique_ptr<Compilation> Session::compile(std::span<const Tensor> inputs) {
  std::map<int64_t, Tensor> pinned;
  return compile(inputs, pinned);
}

const Executable& Session::executable_for(std::span<const Tensor> inputs) {
  const auto found = std::ranges::find_if(cache_, [&](const Entry& entry) { return entry.serves(inputs); });
  if (found == cache_.end()) return prepare(inputs);
  cache_.splice(cache_.begin(), cache_, found);
  return cache_.front().executable;
}

const Executable& Session::prepare(std::span<const Tensor> inputs) {
  if (!model_.weights_path && !model_.stored_parameters.empty()) {
    throw Error("{}: there is no weights file beside it", model_.path.string()).with_hint("name one with --params");
  }
  std::vector<TensorType> types;
  for (const Tensor& input : inputs) types.push_back(input.type());
  std::map<int64_t, Tensor> pinned;
  Executable executable(*compile(inputs, pinned), constants_, options_.optimize);
  cache_.push_front({std::move(types), std::move(pinned), std::move(executable)});
  constexpr size_t kMostCached = 32;
  if (cache_.size() > kMostCached) cache_.pop_back();
  return cache_.front().executable;
}

NamedTensors Session::run(std::span<const Tensor> inputs, std::vector<double>* task_seconds) {
  const Executable& executable = executable_for(inputs);
  std::vector<Tensor> outputs =
      executable.run(inputs, arena_.reserve<std::byte>(executable.arena_bytes()), pool_, task_seconds);
  NamedTensors named;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (find_named(named, output_names_[i]) == nullptr) named.emplace_back(output_names_[i], std::move(outputs[i]));
  }
  return named;
}

}  // namespace pirogue
