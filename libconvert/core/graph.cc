#include "libconvert/core/graph.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

namespace pirogue::core {
namespace {

class Hasher {
 public:
  template <typename T>
  void add(const T& field) {
    if constexpr (std::is_same_v<T, Dim>) {
      words_.push_back(field.value_or(-1));
    } else if constexpr (std::is_floating_point_v<T>) {
      words_.push_back(std::bit_cast<uint64_t>(double{field}));
    } else if constexpr (std::is_scalar_v<T>) {
      words_.push_back(static_cast<uint64_t>(field));
    } else if constexpr (requires { field.fields(); }) {
      std::apply([&](const auto&... parts) { (add(parts), ...); }, field.fields());
    } else {
      add(field.size());
      for (const auto& item : field) add(item);
    }
  }
  void add(const Fingerprint& fingerprint) { words_.insert(words_.end(), {fingerprint.first, fingerprint.second}); }
  void add(std::string_view bytes) { add(hash(bytes.data(), bytes.size())); }
  void add(Placement placement) { add(placement.dim); }
  void add(const TensorType& type) { add(type.dtype), add(type.shape); }
  void add(const Tensor& tensor) { add(tensor.type()), add(tensor.bytes()); }

  Fingerprint finish() const { return hash(words_.data(), words_.size() * sizeof(uint64_t)); }

 private:
  static Fingerprint hash(const void* data, size_t size) {
    const XXH128_hash_t result = XXH3_128bits(data, size);
    return {result.low64, result.high64};
  }

  absl::InlinedVector<uint64_t, 40> words_;
};

bool is_constant(const Op& op, Inputs inputs) {
  // Ranks must meet at a collective, whatever it carries.
  if (std::holds_alternative<Input>(op) || std::holds_alternative<AllGather>(op) ||
      std::holds_alternative<AllReduce>(op)) {
    return false;
  }
  return std::ranges::all_of(inputs, [](Value input) { return input->is_constant; });
}

}  // namespace

Value Graph::add(Op op, Inputs inputs) {
  Hasher hasher;
  hasher.add(op.index());
  std::visit([&](const auto& kind) { hasher.add(kind); }, op);
  for (const Value input : inputs) hasher.add(input->fingerprint);
  const Fingerprint fingerprint = hasher.finish();
  if (const auto found = by_fingerprint_.find(fingerprint); found != by_fingerprint_.end()) return Value(found->second);

  TensorType type = std::visit([&](const auto& kind) { return kind.type(inputs); }, op);
  constexpr int64_t kMostElements = int64_t{1} << 48;
  require(
      std::ranges::all_of(type.shape, [](Dim size) { return may_reach(size, 0) && may_reach(kMostElements, size); }) &&
          may_reach(kMostElements, element_count(type.shape)),
      "a tensor cannot have the shape {}", type.shape);

  constexpr size_t kChunk = 128;
  if (size_ % kChunk == 0) chunks_.emplace_back().reserve(kChunk);
  const bool constant = is_constant(op, inputs);
  chunks_.back().push_back(
      {this, std::move(op), {inputs.begin(), inputs.end()}, std::move(type), size_++, fingerprint, constant, source_});
  return Value(by_fingerprint_[fingerprint] = &chunks_.back().back());
}

Value Graph::adopt(Value foreign) {
  const auto own = [&](Value value) {
    const auto found = by_fingerprint_.find(value->fingerprint);
    return found != by_fingerprint_.end() ? Value(found->second) : Value();
  };
  const ir::Op* const source = source_;
  for (std::vector<Value> pending{foreign}; !pending.empty();) {
    const Value value = pending.back();
    const size_t waiting = pending.size();
    Values inputs;
    for (const Value input : value->inputs) {
      if (!inputs.emplace_back(own(input))) pending.push_back(input);
    }
    if (pending.size() > waiting) continue;
    source_ = value->source;
    add(value->op, inputs);
    pending.pop_back();
  }
  source_ = source;
  return own(foreign);
}

std::vector<Value> in_order(Inputs outputs, Constants constants) {
  std::vector<Value> order;
  if (outputs.empty()) return order;
  std::vector<bool> seen(outputs[0]->graph->size());
  std::vector<std::pair<Value, size_t>> path;  // each with the number of its inputs that have been visited
  const auto enter = [&](Value value) {
    if (seen[value->id]) return;
    seen[value->id] = true;
    path.emplace_back(value, value->is_constant && constants == Constants::kAsLeaves ? value->inputs.size() : 0);
  };
  for (const Value output : outputs) {
    for (enter(output); !path.empty();) {
      auto& [value, visited] = path.back();
      if (visited < value->inputs.size()) {
        enter(value.input(visited++));
      } else {
        order.push_back(value);
        path.pop_back();
      }
    }
  }
  return order;
}

Values rewrite(Inputs outputs, Constants constants, absl::FunctionRef<Value(Value, Inputs)> replace) {
  if (outputs.empty()) return {};
  Graph& graph = *outputs[0]->graph;
  std::vector<Value> replacements(graph.size());
  const auto replaced = [&](Inputs values) {
    Values result;
    for (const Value value : values) result.push_back(replacements[value->id]);
    return result;
  };
  for (const Value value : in_order(outputs, constants)) {
    graph.set_source(value->source);
    const bool is_leaf = value->is_constant && constants == Constants::kAsLeaves;
    replacements[value->id] = is_leaf ? value : replace(value, replaced(value->inputs));
  }
  return replaced(outputs);
}

Value with_inputs(Value value, Inputs inputs) {
  return std::ranges::equal(inputs, value->inputs) ? value : value->graph->add(value->op, inputs);
}

}  // namespace pirogue::core
