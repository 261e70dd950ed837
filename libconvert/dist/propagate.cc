#include "libconvert/dist/propagate.h"

namespace pirogue::dist {
namespace {

using core::Factors;
using core::Value;

class Propagation {
 public:
  Propagation(core::Inputs outputs, int64_t ranks)
      : order_(core::in_order(outputs, core::Constants::kWhole)),
        sharding_(outputs[0]->graph->size()),
        factors_(sharding_.size()),
        settled_(sharding_.size()) {
    for (const Value value : order_) {
      factors_[value->id] = std::visit([&](const auto& op) { return op.factors(*value, ranks); }, value->op);
      sharding_[value->id].operands.resize(value->inputs.size());
      if (const auto* pin = value.as<core::Reshard>()) split(value, pin->placement.dim);
    }
  }

  // Each sweep only settles nodes, so this ends.
  Sharding finish() {
    forward();
    while (backward() && forward()) {
    }
    return std::move(sharding_);
  }

 private:
  void split(Value value, int64_t factor) {
    const Factors& factors = factors_[value->id];
    Split& chosen = sharding_[value->id];
    settled_[value->id] = true;
    if (factor == Factors::kNone) return;
    chosen.result = {factor < value.rank() ? factor : Placement::kPartial};
    chosen.reduction = factors.reduction;
    for (size_t i = 0; i < factors.operands.size(); ++i) {
      const Ints& dims = factors.operands[i];
      if (const auto* dim = std::ranges::find(dims, factor); dim != dims.end())
        chosen.operands[i] = {dim - dims.begin()};
    }
  }

  // A node follows its largest sharded operand, which leaves the least to move.
  bool forward() {
    bool changed = false;
    for (const Value value : order_) {
      if (settled_[value->id]) continue;
      int64_t best = Factors::kNone;
      int64_t largest = -1;
      for (size_t i = 0; i < value->inputs.size(); ++i) {
        const Placement placement = sharding_[value.input(i)->id].result;
        const int64_t factor = placement.is_sharded() ? factors_[value->id].operands[i][placement.dim] : Factors::kNone;
        if (factor == Factors::kNone || value.input(i).type().bytes() <= largest) continue;
        best = factor;
        largest = value.input(i).type().bytes();
      }
      if (best == Factors::kNone) continue;
      split(value, best);
      changed = true;
    }
    return changed;
  }

  // A node computes only a shard if that is all that any of its users reads.
  bool backward() {
    bool changed = false;
    std::vector<std::optional<Placement>> wanted(sharding_.size());
    for (size_t place = order_.size(); place-- > 0;) {
      const Value value = order_[place];
      const Placement placement = wanted[value->id].value_or(Placement{});
      if (!settled_[value->id] && placement.is_sharded() && can_split(value, placement.dim)) {
        split(value, placement.dim);
        changed = true;
      }
      for (size_t i = 0; i < value->inputs.size(); ++i) {
        std::optional<Placement>& agreed = wanted[value.input(i)->id];
        const Placement needed = sharding_[value->id].operands[i];
        agreed = agreed.value_or(needed) == needed ? needed : Placement{};
      }
    }
    return changed;
  }

  bool can_split(Value value, int64_t dim) const {
    if (value->inputs.empty() || value.as<core::Broadcast>() != nullptr) return true;
    return std::ranges::any_of(factors_[value->id].operands,
                               [&](const Ints& dims) { return std::ranges::count(dims, dim) > 0; });
  }

  std::vector<Value> order_;
  Sharding sharding_;
  std::vector<Factors> factors_;
  std::vector<bool> settled_;
};

}  // namespace

Sharding propagate(core::Inputs outputs, int64_t ranks) { return Propagation(outputs, ranks).finish(); }

}  // namespace pirogue::dist
