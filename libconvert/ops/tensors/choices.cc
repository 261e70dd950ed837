// Ops that pick categories at random.
#include <cfloat>

#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"
#include "libconvert/ops/tensors/random.h"
#include "libconvert/ops/tensors/selection.h"
#include "libconvert/ops/tensors/sorting.h"

namespace pirogue::core {
namespace {

Value running_sum(Value x) { return make(Scan{Reduction::kSum, x.rank() - 1}, {x}); }
Value count_true(Value flags) { return reduce(Reduction::kSum, cast(flags, DType::kInt64), {-1}); }

Value multinomial(const Call& op) {
  const Value weights = cast(op.input("x"), DType::kFloat64);
  require(weights.rank() == 1 || weights.rank() == 2, "a vector or a matrix is needed, not {}", weights.shape());
  const Dim samples = op.dim("num_samples");
  require(may_reach(samples, 1), "cannot draw {} samples", samples);
  const bool may_repeat = op.flag("replacement") || samples == 1;
  require_within(op, weights, 0, DBL_MAX, "a weight");
  const int64_t needed = may_repeat ? 1 : samples.value_or(1);
  require_within(op, count_true(less(like(weights, 0), weights)), static_cast<double>(needed), INFINITY,
                 fmt::format("to draw {} of them, the number of categories with a weight", needed));
  if (!may_repeat) {
    // Each category waits for an exponential time at the rate of its weight, and the first to arrive are taken.
    const Value times = exponential_draws(op.random_key(), weights.shape()) / apply(Fn::kAbs, {weights});
    return slice(make(ArgSort{weights.rank() - 1, false}, {times}), -1, 0, samples);
  }
  Shape shape = weights.shape();
  shape.back() = samples;
  const Value sums = running_sum(weights);
  return entries_before(sums, unit_draws(op.random_key(), shape) * slice(sums, -1, sums.dim(-1) - 1, 1), false);
}

// An operand with a number for each row of `x`, as a column.
Value by_row(const Call& op, std::string_view name, DType dtype) {
  const Value given = op.input(name);
  require(may_equal(given.count(), op.input("x").dim(0)), "'{}' must have an entry for each row of {}, not {}", name,
          op.input("x").shape(), given.shape());
  return along(cast(given, dtype), 0, 2);
}

// Draws among the likeliest categories, whose probabilities add up to `ps`. In the mode "truncated" the last of them
// keeps only the part that fits, and one below the threshold passes its part to the last that is not.
Results top_p_sampling(const Call& op) {
  const Value x = op.input("x");
  require(x.rank() == 2 && x.dim(1) != 0, "a row of probabilities is needed for each sample, not {}", x.shape());
  const std::string_view how = op.text("mode");
  require(how == "truncated" || how == "non-truncated", "'{}' is not a way to sample", how);
  const Value order = make(ArgSort{1, true}, {x});
  const Value sorted = take_along(x, order, 1);
  const Value chances = cast(sorted, DType::kFloat64);
  const Value sums = running_sum(chances);
  const Value least = op.optional_input("threshold") ? by_row(op, "threshold", DType::kFloat64) : like(chances, 0);
  const Value is_allowed = apply(Fn::kLessEqual, {least, chances});
  Value total = by_row(op, "ps", DType::kFloat64);
  if (how == "non-truncated") {
    const Value is_kept = apply(Fn::kAnd, {is_allowed, less(pad(sums, 1, 1, -1, like(sums, 0)), total)});
    total = reduce(Reduction::kMax, where(is_kept, sums, like(sums, 0)), {1});
  }
  // Here it is -1 that means no seed.
  const Value draws = op.optional_input("topp_seed") ? unit_draws(by_row(op, "topp_seed", DType::kInt64), {1, 1})
                      : op.integer("seed") != -1     ? unit_draws(op.scalar("seed", DType::kInt64), {x.dim(0), 1})
                                                     : unit_draws(op.random_key(), {x.dim(0), 1});
  const Value place = apply(Fn::kMinimum, {entries_before(sums, draws * total, false), count_true(is_allowed) - 1});
  const Value chosen = apply(Fn::kMaximum, {place, like(place, 0)});
  const int64_t k = op.integer("k");
  require(k >= 0 && may_reach(x.dim(1), k), "k = {} is out of range for {}", k, x.shape());
  return {take_along(sorted, chosen, 1), take_along(order, chosen, 1), slice(sorted, 1, 0, k), slice(order, 1, 0, k)};
}

Value gumbel_softmax(const Call& op) {
  const Value x = op.input("x");
  require(op.real("temperature") > 0, "the temperature cannot be {}", op.real("temperature"));
  if (x.rank() == 0) return like(x, 1);
  const int64_t axis = checked_axis(op.integer("axis"), x.rank());
  const Value noise = cast(apply(Fn::kLog, {exponential_draws(op.random_key(), x.shape())}), x.dtype());
  const Value logits = (x - noise) / op.real("temperature");
  const Value soft = make(Softmax{axis}, {logits});
  if (!op.flag("hard")) return soft;
  const Value places = along(iota(op.graph(), x.dim(axis)), axis, x.rank());
  return cast(apply(Fn::kEqual, {places, make(ArgReduce{Reduction::kMax, axis}, {logits})}), x.dtype());
}

constexpr Composite kOps[] = {
    {"multinomial", multinomial, true},
    {"top_p_sampling", top_p_sampling, true},
    {"gumbel_softmax", gumbel_softmax, true},
};

}  // namespace

Family choice_ops() { return kOps; }

}  // namespace pirogue::core
