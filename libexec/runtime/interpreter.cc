#include "libexec/runtime/interpreter.h"

#include "libconvert/ir/cut.h"
#include "libexec/runtime/operands.h"
#include "libexec/runtime/tensor_arrays.h"

namespace pirogue {
namespace {

bool is_ending(const Step& step) { return step.kind == Step::Kind::kFetch || step.kind == Step::Kind::kUpdate; }

}  // namespace

Interpreter::Interpreter(Context& context, Trace* trace) : context_(context), trace_(trace) {
  const Model& model = context.model;
  frame_.values.resize(model.program->value_count());
  const auto graph = std::make_shared<core::Graph>();
  const std::vector<bool> read = ir::values_read(*model.program);
  for (const ir::Op* op : model.program->ops_named(ir::kParameterOp)) {
    const ir::Value* value = op->results[0];
    if (!read[value->index]) continue;
    const std::string& name = op->attribute("parameter_name").text();
    const bool is_stored = op->attribute("persistable").flag();
    if (is_stored && !model.weights.contains(name) && (trace == nullptr || trace->extent != Trace::Extent::kCompile)) {
      if (model.weights_path || !model.weights.empty())
        throw Error("{}: nothing gives the parameter '{}' a value", model.path.string(), name);
      throw Error("{}: there is no weights file beside it", model.path.string()).with_hint("name one with --params");
    }
    graph->set_source(op);
    const core::Value parameter = graph->add(core::Parameter{name, value->type.tensor()});
    frame_[value] = {{{{{}, std::make_shared<Recipe>(Recipe{graph, parameter})}}}};
    if (context.is_fixed[value->index]) continue;
    states_.push_back(value);
    Datum& state = updates_[name] = frame_[value];
    if (model.weights.contains(name)) context.make_variable(state);
  }
}

NamedTensors Interpreter::run(std::span<const LodTensor> inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    Datum& datum = frame_[context_.inputs[i]] = {{{{inputs[i].tensor}}}};
    for (const Tensor& level : inputs[i].lod) datum.entries[0].lod.push_back({level});
  }
  for (const ir::Value* state : states_)
    frame_[state] = updates_.at(context_.definers[state->index]->attribute("parameter_name").text());
  frame_.answers.clear();
  outputs_.clear();
  run(context_.body);
  return std::move(outputs_);
}

Interpreter::Data Interpreter::run(const Routine& routine) {
  Data yielded;
  for (std::span<const Step> rest = routine; !rest.empty();) {
    const Step& step = rest[0];
    if (step.kind == Step::Kind::kCompiled) {
      Segment* segment = segment_for(rest, &routine == &context_.body);
      if (segment == nullptr) break;
      segment->run(frame_);
      rest = rest.subspan(segment->size());
      continue;
    }
    if (step.kind == Step::Kind::kYield) {
      for (size_t i = 0; i < step.op->operands.size(); ++i) yielded.push_back(take_operand(step, i, frame_));
    } else if (step.kind == Step::Kind::kWhile) {
      run_loop(step);
    } else if (step.kind == Step::Kind::kIf) {
      Data results = run(step.regions[holds(frame_[step.op->operands[0]], step) ? 0 : 1]);
      for (size_t i = 0; i < results.size(); ++i) frame_[step.op->results[i]] = std::move(results[i]);
    } else {
      steer(step);
    }
    for (const ir::Value* value : step.dying) frame_[value] = {};
    rest = rest.subspan(1);
  }
  return yielded;
}

Segment* Interpreter::segment_for(std::span<const Step> steps, bool is_body) {
  std::list<Segment>& cache = segments_[steps.data()];
  const auto found = std::ranges::find_if(cache, [&](const Segment& segment) { return segment.serves(frame_); });
  if (found != cache.end()) {
    cache.splice(cache.begin(), cache, found);
    return &cache.front();
  }
  const Stopwatch stopwatch(trace_ != nullptr ? &trace_->compile_seconds : nullptr);
  Segment segment(steps, frame_, context_, trace_);
  const bool is_last = is_body && std::ranges::all_of(steps.subspan(segment.size()), is_ending);
  const Trace::Extent extent = trace_ != nullptr && is_last ? trace_->extent : Trace::Extent::kRun;
  if (extent != Trace::Extent::kCompile) segment.prepare();
  if (extent != Trace::Extent::kRun) return nullptr;
  cache.push_front(std::move(segment));
  constexpr size_t kMostCached = 32;
  if (cache.size() > kMostCached) cache.pop_back();
  return &cache.front();
}

bool Interpreter::holds(const Datum& condition, const Step& step) try {
  return single_integer(condition, context_) != 0;
} catch (Error& error) {
  error.locate(fmt::format("{}: its condition", step.op->source));
  throw;
}

void Interpreter::run_loop(const Step& step) {
  const std::vector<ir::Value*>& arguments = step.op->regions[0].arguments;
  Data carried;
  for (size_t i = 0; i <= arguments.size(); ++i) carried.push_back(take_operand(step, i, frame_));
  for (bool is_first = true; holds(carried[0], step); is_first = false) {
    if (is_first) run(step.regions[0]);
    for (size_t i = 0; i < arguments.size(); ++i) {
      Datum& argument = frame_[arguments[i]] = std::move(carried[i + 1]);
      if (!argument.is_list) context_.make_variable(argument);
    }
    carried = run(step.regions[1]);
  }
  for (size_t i = 0; i < arguments.size(); ++i) frame_[step.op->results[i]] = std::move(carried[i + 1]);
}

void Interpreter::fetch(const Step& step) {
  const std::string& name = step.op->attribute("name").text();
  if (find_named(outputs_, name) != nullptr) return;
  Datum datum = take_operand(step, 0, frame_);
  require_set(datum);
  require(!datum.is_list && !datum.entries.empty(), "the output '{}' is not a tensor", name);
  context_.make_variable(datum);
  const Datum::Entry& entry = datum.entries[0];
  outputs_.emplace_back(name, entry.held.tensor);
  for (size_t level = 0; level < entry.lod.size(); ++level)
    outputs_.emplace_back(fmt::format("{}.lod{}", name, level), entry.lod[level].tensor);
}

void Interpreter::steer(const Step& step) try {
  const ir::Op& op = *step.op;
  switch (step.kind) {
    case Step::Kind::kFetch: return fetch(step);
    case Step::Kind::kUpdate:
      return context_.make_variable(updates_[op.attribute("parameter_name").text()] = take_operand(step, 0, frame_));
    case Step::Kind::kUnset: frame_[op.results[0]] = {.unset_variable = op.attribute("variable").text()}; return;
    case Step::Kind::kAssert:
      return require(single_integer(frame_[op.operands[0]], context_) != 0, "the program's assertion fails");
    case Step::Kind::kSelect: {
      const int64_t choice = single_integer(frame_[op.operands[0]], context_);
      require(choice >= 0 && choice + 1 < std::ssize(op.operands), "there is no choice {} among {}", choice,
              op.operands.size() - 1);
      frame_[op.results[0]] = take_operand(step, choice + 1, frame_);
      return;
    }
    default: return run_array_op(step, frame_, context_);
  }
} catch (Error& error) {
  error.locate(name_of(step.op->source));
  throw;
}

}  // namespace pirogue
