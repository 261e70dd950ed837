#include "libexec/runtime/segment.h"

#include <absl/container/flat_hash_set.h>

namespace pirogue {
namespace {

Datum filled(const Ports::Result& result, const std::vector<Tensor>& outputs) {
  Datum datum = result.datum;
  const size_t* next = result.outputs.data();
  for_each_held(datum, [&](Held& held) {
    if (held.recipe == nullptr) held.tensor = outputs[*next++];
  });
  return datum;
}

}  // namespace

Segment::Segment(std::span<const Step> steps, const Frame& frame, Context& context, Trace* trace)
    : steps_(steps), context_(context) {
  compilation_ = std::make_shared<Compilation>(
      [&](core::Graph& graph) { return lower_segment(steps, frame, context, graph, ports_); }, context.options);
  key_ = key_of(frame);
  absl::flat_hash_set<const ir::Value*> read;
  for (const Ports::Source& source : ports_.sources) read.insert(source.value);
  for (const Step& step : steps.first(size()))
    std::ranges::copy_if(step.dying, std::back_inserter(dying_),
                         [&](const auto* value) { return read.contains(value); });
  if (trace != nullptr) traced_ = &trace->segments.emplace_back(Trace::Segment{compilation_});
}

Segment::Key Segment::key_of(const Frame& frame) const {
  Key key{frame.answers.size()};
  const auto add_type = [&](const Tensor& tensor) {
    key.push_back(tensor.data() == nullptr ? 0
                                           : 2 + static_cast<uint64_t>(tensor.dtype()) + (tensor.shape().size() << 8));
    for (const Dim size : tensor.shape()) key.push_back(size.value());
  };
  for (const Frame::Answer& answer : frame.answers) {
    for (const Tensor& tensor : answer.tensors) {
      add_type(tensor);
      if (!answer.is_pinned) continue;
      const size_t end = key.size();
      key.resize(end + ceil_div(tensor.type().bytes(), sizeof(uint64_t)));
      std::ranges::copy(tensor.bytes(), reinterpret_cast<char*>(key.data() + end));
    }
  }
  for (const Ports::Source& source : ports_.sources) {
    if (source.value == nullptr) continue;
    const Datum& datum = frame[source.value];
    key.push_back(4 * datum.entries.size() + (datum.is_list ? 1 : datum.unset_variable.empty() ? 0 : 2));
    for (const Datum::Entry& entry : datum.entries) key.push_back(entry.lod.size());
    for_each_held(datum, [&](const Held& held) {
      if (held.recipe == nullptr) return add_type(held.tensor);
      const auto [low, high] = held.recipe->value->fingerprint;
      key.insert(key.end(), {1, low, high});
    });
  }
  return key;
}

bool Segment::serves(const Frame& frame) const { return key_of(frame) == key_; }

void Segment::prepare() {
  executable_.emplace(*std::exchange(compilation_, nullptr), context_.constants, context_.options.optimize);
  if (traced_ != nullptr) traced_->methods = executable_->methods();
}

// The frame lets go of what dies here, so that the executable may write over it.
std::vector<Tensor> Segment::take_inputs(Frame& frame) const {
  std::vector<Tensor> inputs;
  inputs.reserve(ports_.sources.size());
  for (const Frame::Answer& answer : frame.answers) {
    if (!answer.is_pinned) inputs.insert(inputs.end(), answer.tensors.begin(), answer.tensors.end());
  }
  for (const auto [value, drawer] : ports_.sources) {
    if (value != nullptr) {
      for_each_held(frame[value], [&](const Held& held) {
        if (held.recipe == nullptr) inputs.push_back(held.tensor);
      });
      continue;
    }
    const ir::Op* counted = context_.options.draws_in_turn ? nullptr : drawer;
    const int64_t place = counted != nullptr ? (counted->source.block << 32) + counted->source.position : 0;
    const int64_t key = scalar::random_bits(scalar::random_bits(static_cast<int64_t>(context_.options.seed), place),
                                            frame.draws[counted]++);
    inputs.push_back(Tensor::of<int64_t>({DType::kInt64, {}}, {&key, 1}));
  }
  for (const ir::Value* value : dying_) frame[value] = {};
  if (size() > 0) frame.answers.clear();
  return inputs;
}

void Segment::answer(Datum subject, Frame& frame) {
  const core::HostKernel& kernel = ports_.question->kernel;
  core::Tensors tensors;
  for_each_held(subject, [&](const Held& held) { tensors.push_back(context_.contents(held)); });
  const ir::Op* asker = steps_[size()].op;
  if (traced_ != nullptr && kernel) traced_->host_op = asker;
  const Stopwatch stopwatch(traced_ != nullptr ? &traced_->host_seconds : nullptr);
  try {
    frame.answers.push_back({kernel ? kernel(tensors) : tensors, !kernel});
  } catch (Error& error) {
    error.locate(name_of(asker->source));
    throw;
  } catch (const std::out_of_range& refusal) {
    throw Error("{}: {}", asker->source, refusal.what());
  }
}

void Segment::run(Frame& frame) {
  std::vector<Tensor> outputs =
      executable_->run(take_inputs(frame), context_.arena.reserve<std::byte>(executable_->arena_bytes()), context_.pool,
                       traced_ != nullptr ? &traced_->task_seconds : nullptr);
  if (traced_ != nullptr) ++traced_->runs;
  for (const Ports::Result& result : ports_.results) frame[result.value] = filled(result, outputs);
  if (ports_.question) answer(filled(ports_.question->subject, outputs), frame);
}

}  // namespace pirogue
