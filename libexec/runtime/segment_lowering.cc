#include "libexec/runtime/segment_lowering.h"

#include <absl/container/node_hash_map.h>

#include "libconvert/lower/lowering.h"

namespace pirogue {
namespace {

using core::Value;

// Thrown out of a composite, which is lowered again once there is an answer.
struct Unanswered {
  core::Values subject;
  core::HostKernel kernel;
};

class SegmentLowering : public core::Evaluator {
 public:
  SegmentLowering(const Frame& frame, Context& context, core::Graph& graph, Ports& ports)
      : frame_(frame), context_(context), graph_(graph), ports_(ports) {}

  core::Values lower(std::span<const Step> steps) {
    graph_.set_source(steps[0].op);
    for (const Frame::Answer& answer : frame_.answers) {
      core::Values& values = answers_.emplace_back();
      for (const Tensor& tensor : answer.tensors)
        values.push_back(answer.is_pinned ? core::literal(graph_, tensor) : next_input(tensor.type()));
    }
    items_.reserve(2 * steps.size());
    for (const Step& step : steps) {
      if (step.kind != Step::Kind::kCompiled || !lower(*step.op)) break;
      for (const ir::Value* value : step.dying) items_.erase(value);
      answers_.clear();
      ++ports_.steps;
    }
    for (const Step& step : steps.first(ports_.steps)) {
      for (const ir::Value* value : step.op->results) {
        if (const auto item = items_.find(value); item != items_.end())
          ports_.results.push_back(hand_over(value, item->second));
      }
    }
    return std::move(outputs_);
  }

  Tensor contents(Value value) override {
    if (value->is_constant) return context_.constants.evaluate(value);
    const Value answer = ask({value}, nullptr).at(0);
    if (answer.type() != value.type()) throw std::logic_error(op_->name + " changed its question");
    return answer.as<core::Literal>()->value;
  }

  core::Values on_host(core::Inputs inputs, core::HostKernel kernel) override {
    if (!std::ranges::all_of(inputs, [](Value input) { return input->is_constant; }))
      return ask({inputs.begin(), inputs.end()}, std::move(kernel));
    core::Tensors tensors;
    for (const Value input : inputs) tensors.push_back(context_.constants.evaluate(input).aligned());
    core::Values results;
    for (Tensor& result : kernel(tensors)) results.push_back(core::literal(graph_, std::move(result)));
    return results;
  }

  Value random_key() override {
    ports_.sources.push_back({nullptr, op_});
    return next_input({DType::kInt64, {}});
  }

 private:
  Value next_input(const TensorType& type) { return graph_.add(core::Input{inputs_++, type}); }

  core::Values ask(core::Values subject, core::HostKernel kernel) {
    if (asked_ == answers_.size()) throw Unanswered{std::move(subject), std::move(kernel)};
    return answers_[asked_++];
  }

  bool lower(const ir::Op& op) try {
    op_ = &op;
    asked_ = 0;
    const auto item_of = [this](const ir::Value& value) -> const core::Item& { return item(value); };
    core::Results results = core::lower(op, item_of, graph_, context_.model.program->semantics, this);
    for (size_t i = 0; i < results.size(); ++i) pin(op.results[i], items_[op.results[i]] = std::move(results[i]));
    return true;
  } catch (Unanswered& question) {
    ports_.question = {hand_over(nullptr, core::Item::list(question.subject)), std::move(question.kernel)};
    return false;
  } catch (Error& error) {
    error.locate(name_of(op.source));
    throw;
  } catch (const std::out_of_range& refusal) {
    throw Error("{}: {}", op.source, refusal.what());
  }

  void pin(const ir::Value* value, core::Item& item) {
    const auto found = context_.pins.find(value);
    if (found == context_.pins.end()) return;
    for (Value& part : item.values) {
      const Placement placement = found->second ? Placement{checked_axis(*found->second, part.rank())} : Placement{};
      part = core::make(core::Reshard{placement}, {part});
    }
  }

  const core::Item& item(const ir::Value& value) {
    const auto [found, is_new] = items_.try_emplace(&value);
    core::Item& item = found->second;
    if (!is_new) return item;
    const ir::Op* definer = context_.definers[value.index];
    graph_.set_source(definer != nullptr ? definer : op_);
    const auto take = [&](const Held& held) {
      require(held.is_set(), "entry {} of the tensor array was never written", item.values.size());
      return held.recipe != nullptr ? graph_.adopt(held.recipe->value) : next_input(held.tensor.type());
    };
    const Datum& datum = frame_[&value];
    require_set(datum);
    if (!context_.is_fixed[value.index]) ports_.sources.push_back({&value, nullptr});
    item.is_list = datum.is_list;
    for (const Datum::Entry& entry : datum.entries) {
      item.values.push_back(take(entry.held));
      if (!entry.lod.empty()) item.lods.resize(item.values.size());
      for (const Held& level : entry.lod) item.lods.back().push_back(take(level));
    }
    pin(&value, item);
    return item;
  }

  Ports::Result hand_over(const ir::Value* value, const core::Item& item) {
    Ports::Result result{value, {.is_list = item.is_list}};
    const auto give = [&](Value part) -> Held {
      if (part->is_constant) {
        if (recipes_ == nullptr) recipes_ = std::make_shared<core::Graph>();
        return {{}, std::make_shared<Recipe>(Recipe{recipes_, recipes_->adopt(part)})};
      }
      const auto [place, is_new] = output_places_.emplace(part->id, outputs_.size());
      if (is_new) outputs_.push_back(part);
      result.outputs.push_back(place->second);
      return {};
    };
    for (size_t i = 0; i < item.values.size(); ++i) {
      Datum::Entry& entry = result.datum.entries.emplace_back(Datum::Entry{give(item.values[i])});
      for (const Value level : item.lod(i)) entry.lod.push_back(give(level));
    }
    return result;
  }

  const Frame& frame_;
  Context& context_;
  core::Graph& graph_;
  Ports& ports_;
  absl::node_hash_map<const ir::Value*, core::Item> items_;
  const ir::Op* op_ = nullptr;
  std::vector<core::Values> answers_;
  size_t asked_ = 0;
  int64_t inputs_ = 0;
  core::Values outputs_;
  absl::flat_hash_map<size_t, size_t> output_places_;  // by node
  std::shared_ptr<core::Graph> recipes_;
};

}  // namespace

core::Values lower_segment(std::span<const Step> steps, const Frame& frame, Context& context, core::Graph& graph,
                           Ports& ports) {
  return SegmentLowering(frame, context, graph, ports).lower(steps);
}

}  // namespace pirogue
