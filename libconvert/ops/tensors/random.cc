#include "libconvert/ops/tensors/random.h"

#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/selection.h"

namespace pirogue::core {
namespace {

// 53 bits for each element.
Value bit_draws(Value key, const Shape& shape) {
  require(std::ranges::all_of(shape, [](Dim size) { return may_reach(size, 0); }), "a tensor cannot be {}", shape);
  return apply(Fn::kRandomBits, {key, reshape(iota(*key->graph, element_count(shape)), shape)});
}

Value own_key(const Call& op) { return key_from_seed(op, op.integer("seed")); }
TensorType requested_type(const Call& op) { return {op.dtype("dtype"), op.dims("shape")}; }

Value as_floats(Value draws, DType dtype) {
  require_real(dtype);
  require(is_float(dtype), "cannot draw {} from this distribution", dtype);
  return cast(draws, dtype);
}

Value uniform(const Call& op, const TensorType& type) {
  return uniform_draws(own_key(op), type, op.scalar("min", DType::kFloat64), op.scalar("max", DType::kFloat64));
}

// Paddle's kernel for the in-place form leaves the diagonal out.
Value uniform_inplace(const Call& op) {
  if (op.integer("diag_num") > 0) throw Unsupported("'diag_num' = {} is not supported", op.integer("diag_num"));
  return uniform(op, op.input("x").type());
}

// The first `diag_num` places of the diagonal of a matrix with `diag_step` columns get a constant.
Value uniform_batch_size_like(const Call& op) {
  TensorType type = requested_type(op);
  type.shape[checked_axis(op.integer("output_dim_idx"), type.rank())] =
      op.input("input").dim(op.integer("input_dim_idx"));
  const Value draws = uniform(op, type);
  const int64_t count = op.integer("diag_num");
  if (count <= 0) return draws;
  const Value places = iota(op.graph(), count) * (op.real("diag_step") + 1);
  const Value diagonal = broadcast(op.scalar("diag_val", type.dtype), {count});
  return reshape(scatter(flattened(draws), places, diagonal), type.shape);
}

// By inverting the distribution function, between the quantiles of two bounds.
Value normal_between(const Call& op, const TensorType& type, double low, double high) {
  const double mean = op.real("mean");
  const double width = op.real("std") * std::numbers::sqrt2;
  require(width >= 0, "the standard deviation cannot be {}", op.real("std"));
  const double first = width > 0 ? std::erf((low - mean) / width) : -1;
  const double last = width > 0 ? std::erf((high - mean) / width) : 1;
  const Value standard = apply(Fn::kErfInv, {unit_draws(own_key(op), type.shape) * (last - first) + first});
  return as_floats(clip(standard * width + mean, low, high), type.dtype);
}

Value gaussian(const Call& op, const TensorType& type) { return normal_between(op, type, -INFINITY, INFINITY); }

Value truncated_gaussian(const Call& op) {
  require(op.real("a") <= op.real("b"), "there are no numbers from {} to {}", op.real("a"), op.real("b"));
  return normal_between(op, requested_type(op), op.real("a"), op.real("b"));
}

Value randint(const Call& op) {
  const double low = op.real("low");
  const double high = op.real("high");
  require(low < high, "there are no integers from {} up to {}", low, high);
  const Value bits = bit_draws(op.random_key(), op.dims("shape"));
  return cast(apply(Fn::kRemainder, {bits, like(bits, high - low)}) + low, op.dtype("dtype"));
}

Value randperm(const Call& op) {
  return cast(make(ArgSort{0, false}, {bit_draws(op.random_key(), {op.dim("n")})}), op.dtype("dtype"));
}

Value bernoulli(const Call& op) {
  const Value x = op.input("x");
  require_within(op, x, 0, 1, "a probability");
  return cast(less(unit_draws(op.random_key(), x.shape()), cast(x, DType::kFloat64)), x.dtype());
}

Value exponential(const Call& op) {
  const Value x = op.input("x");
  require(op.real("lam") > 0, "the rate cannot be {}", op.real("lam"));
  return as_floats(exponential_draws(op.random_key(), x.shape()) / op.real("lam"), x.dtype());
}

// Lets two dropout ops drop the same entries. It is never 0, which they would take for no seed.
Value seed(const Call& op) {
  if (op.flag("deterministic")) throw Unsupported("the generator '{}' is not supported", op.text("rng_name"));
  if (op.integer("seed") != 0) return flattened(op.scalar("seed", DType::kInt32));
  const Value bits = bit_draws(op.random_key(), {1});
  return cast(apply(Fn::kRemainder, {bits, like(bits, INT32_MAX)}) + 1, DType::kInt32);
}

// Any values will do for an empty tensor, and zeros keep a run repeatable.
Value zeros(const Call& op, const TensorType& type) {
  return broadcast(scalar(op.graph(), type.dtype, 0.0), type.shape);
}

Value empty_like(const Call& op) {
  const Value x = op.input("x");
  return zeros(op, {op.optional_dtype("dtype").value_or(x.dtype()), x.shape()});
}

constexpr Composite kOps[] = {
    {"uniform", [](const Call& op) { return uniform(op, requested_type(op)); }, true},
    {"uniform_inplace", uniform_inplace, true},
    {"uniform_random_batch_size_like", uniform_batch_size_like, true},
    {"gaussian", [](const Call& op) { return gaussian(op, requested_type(op)); }, true},
    {"gaussian_inplace", [](const Call& op) { return gaussian(op, op.input("x").type()); }, true},
    {"truncated_gaussian_random", truncated_gaussian, true},
    {"randint", randint, true},
    {"randperm", randperm, true},
    {"bernoulli", bernoulli, true},
    {"exponential_", exponential, true},
    {"seed", seed, true},
    {"empty", [](const Call& op) { return zeros(op, requested_type(op)); }},
    {"empty_like", empty_like},
};

}  // namespace

Value key_from_seed(const Call& op, int64_t seed) {
  return seed != 0 ? scalar(op.graph(), DType::kInt64, seed) : op.random_key();
}

// Odd multiples of 2^-53 lie evenly about a half.
Value unit_draws(Value key, const Shape& shape) {
  const Value bits = bit_draws(key, shape);
  return cast(apply(Fn::kBitOr, {bits, like(bits, 1)}), DType::kFloat64) * 0x1p-53;
}

Value uniform_draws(Value key, const TensorType& type, Value low, Value high) {
  const Value draws = as_floats(unit_draws(key, type.shape) * (high - low) + low, type.dtype);
  return where(apply(Fn::kEqual, {draws, cast(high, type.dtype)}), cast(low, type.dtype), draws);
}

Family random_ops() { return kOps; }

}  // namespace pirogue::core
