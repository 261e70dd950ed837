#include "libconvert/base/axes.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// Half-precision tensors are normalised in float32, which is also what their statistics are kept in.
Value widened(Value x) { return is_float(x.dtype()) ? cast(x, std::max(x.dtype(), DType::kFloat32)) : x; }

Value softmax(const Call& op) {
  const Value x = op.input("x");
  if (x.rank() == 0) return like(x, 1);
  return make(Softmax{checked_axis(op.integer("axis"), x.rank())}, {x});
}

Value log_softmax(const Call& op) {
  const Value x = widened(op.input("x"));
  if (x.rank() == 0) return like(op.input("x"), 0);
  const Ints axis{op.integer("axis")};
  const Value shifted = apply(Fn::kMaximum, {x - reduce(Reduction::kMax, x, axis), like(x, kSoftmaxFloor)});
  const Value total = reduce(Reduction::kSum, apply(Fn::kExp, {shifted}), axis);
  return cast(shifted - apply(Fn::kLog, {total}), op.input("x").dtype());
}

// An optional operand as a vector of `length` entries, or `fallback` if it is absent.
Value per_channel(const Call& op, std::string_view name, Value x, Dim length, double fallback) {
  const Value given = op.optional_input(name);
  if (!given) return broadcast(scalar(op.graph(), x.dtype(), fallback), {length});
  require(may_equal(given.count(), length), "'{}' has {} entries, but {} are needed", name, given.count(), length);
  return cast(reshape(given, {given.count()}), x.dtype());
}

// The running variance takes the batch's as it is, with no correction for bias. Sharding does not change what a batch
// is, so this is also the synchronised form.
Results train_batch_norm(const Call& op, Value x, int64_t axis, Value no_space) {
  const Dim channels = x.dim(axis);
  Ints others = axis_range(0, x.rank());
  others.erase(others.begin() + checked_axis(axis, x.rank()));
  // Paddle passes a single sample through.
  if (x.count().known() && may_reach(channels, x.count())) {
    const Value zeros = broadcast(scalar(op.graph(), x.dtype(), 0.0), {channels});
    return {op.input("x"), op.input("mean"), op.input("variance"), zeros, zeros, no_space};
  }
  const Value average = mean(x, others);
  const Value centred = x - average;
  const Value variance = reshape(mean(centred * centred, others), {channels});
  const Value inverse_deviation = 1 / apply(Fn::kSqrt, {variance + op.real("epsilon")});
  const Value y = centred * along(per_channel(op, "scale", x, channels, 1) * inverse_deviation, axis, x.rank()) +
                  along(per_channel(op, "bias", x, channels, 0), axis, x.rank());
  const auto updated = [&](std::string_view name, Value latest) {
    const double momentum = op.real("momentum");
    const Value blend = per_channel(op, name, x, channels, 0) * momentum + latest * (1 - momentum);
    return reshape(cast(blend, op.input(name).dtype()), op.input(name).shape());
  };
  const Value means = reshape(average, {channels});
  // Despite its name, saved_variance is one over the deviation.
  return {cast(y, op.input("x").dtype()),
          updated("mean", means),
          updated("variance", variance),
          means,
          inverse_deviation,
          no_space};
}

Results batch_norm(const Call& op) {
  const Value x = widened(op.input("x"));
  const int64_t axis = op.channels_last() ? -1 : 1;
  const Value no_space = broadcast(scalar(op.graph(), DType::kUint8, 0.0), {0});
  if (!op.flag("use_global_stats") && (!op.flag("is_test") || op.flag("trainable_statistics")))
    return train_batch_norm(op, x, axis, no_space);
  const Dim channels = x.dim(axis);
  const Value deviation = apply(Fn::kSqrt, {per_channel(op, "variance", x, channels, 1) + op.real("epsilon")});
  const Value factor = per_channel(op, "scale", x, channels, 1) / deviation;
  const Value shift = per_channel(op, "bias", x, channels, 0) - per_channel(op, "mean", x, channels, 0) * factor;
  const Value y = x * along(factor, axis, x.rank()) + along(shift, axis, x.rank());
  const Value mean = op.input("mean");
  const Value variance = op.input("variance");
  return {cast(y, op.input("x").dtype()), mean, variance, mean, variance, no_space};
}

struct Moments {
  Value mean;
  Value variance;
};

// Of the last axis, which is dropped.
Moments moments(Value rows) {
  const Value average = mean(rows, {-1});
  const Value centred = rows - average;
  return {squeeze(average, -1), squeeze(mean(centred * centred, {-1}), -1)};
}

Results layer_norm(const Call& op) {
  const Value x = widened(op.input("x"));
  const int64_t axis = checked_axis(op.integer("begin_norm_axis"), x.rank());
  Shape shape(x.shape().begin(), x.shape().begin() + axis);
  shape.push_back(element_count(std::span(x.shape()).subspan(axis)));
  const Value rows = reshape(x, shape);
  const Value y = make(Normalize{op.real("epsilon")}, {rows, per_channel(op, "scale", x, shape.back(), 1),
                                                       per_channel(op, "bias", x, shape.back(), 0)});
  const auto [average, variance] = moments(rows);
  return {cast(reshape(y, x.shape()), op.input("x").dtype()), average, variance};
}

// Normalises each image's groups of channels, for a tensor whose channels are axis 1.
std::pair<Value, Moments> normalize_groups(const Call& op, Value x, Dim groups) {
  const Dim channels = x.dim(1);
  require(may_equal(channels / groups * groups, channels), "{} channels do not form {} groups", channels, groups);
  const Dim length = element_count(std::span(x.shape()).subspan(1)) / groups;
  const Value rows = reshape(x, {x.dim(0), groups, length});
  const auto filled = [&](double value) { return broadcast(scalar(op.graph(), x.dtype(), value), {length}); };
  const Value standard = reshape(make(Normalize{op.real("epsilon")}, {rows, filled(1), filled(0)}), x.shape());
  const Value y = standard * along(per_channel(op, "scale", x, channels, 1), 1, x.rank()) +
                  along(per_channel(op, "bias", x, channels, 0), 1, x.rank());
  return {cast(y, op.input("x").dtype()), moments(rows)};
}

Results group_norm(const Call& op) {
  const Value x = widened(op.input("x"));
  const int64_t channel_axis = op.channels_last() ? -1 : 1;
  const auto [y, statistics] = normalize_groups(op, swap_axes(x, 1, channel_axis), op.integer("groups"));
  return {swap_axes(y, 1, channel_axis), statistics.mean, statistics.variance};
}

Results instance_norm(const Call& op) {
  const Value x = widened(op.input("x"));
  const auto [y, statistics] = normalize_groups(op, x, x.dim(1));
  const Shape flat{x.dim(0) * x.dim(1)};
  // Despite its name, saved_variance is one over the deviation.
  return {y, reshape(statistics.mean, flat),
          reshape(1 / apply(Fn::kSqrt, {statistics.variance + op.real("epsilon")}), flat)};
}

// Here "AnyLayout" puts the channels last.
Value affine_channel(const Call& op) {
  const Value x = op.input("x");
  const int64_t axis = op.text("data_layout") == "NCHW" ? 1 : -1;
  return x * along(per_channel(op, "scale", x, x.dim(axis), 1), axis, x.rank()) +
         along(per_channel(op, "bias", x, x.dim(axis), 0), axis, x.rank());
}

// Divides by a power of the squares summed over `n` neighbouring channels.
Results local_response_norm(const Call& op) {
  const Value x = op.input("x");
  const int64_t axis = op.channels_last() ? -1 : 1;
  const int64_t window = op.integer("n");
  require(window % 2 == 1, "'n' must be positive and odd, not {}", window);
  const int64_t reach = std::min(window / 2, x.dim(axis).value_or(0));
  const Value squares = pad(x * x, axis, reach, reach, like(x, 0));
  Value total = slice(squares, axis, 0, x.dim(axis));
  for (int64_t start = 1; start <= 2 * reach; ++start) total = total + slice(squares, axis, start, x.dim(axis));
  const Value base = total * op.real("alpha") + op.real("k");
  return {x * apply(Fn::kPower, {base, like(x, -op.real("beta"))}), base};
}

constexpr Composite kOps[] = {
    {"softmax", softmax},
    {"log_softmax", log_softmax},
    {"batch_norm", batch_norm},
    {"layer_norm", layer_norm},
    {"group_norm", group_norm},
    {"instance_norm", instance_norm},
    {"sync_batch_norm_", batch_norm},
    {"affine_channel", affine_channel},
    {"lrn", local_response_norm},
};

}  // namespace

Family normalization_ops() { return kOps; }

}  // namespace pirogue::core
