#include "libconvert/base/axes.h"
#include "libconvert/core/complex.h"
#include "libconvert/ops/layers/layers.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Ints every_axis(Value x) { return axis_range(0, x.rank()); }

// No axes means all of them.
template <typename Reducer>
Value over_axes(Value x, Ints axes, bool keep_axes, Reducer reducer) {
  if (axes.empty() || x.rank() == 0) axes = every_axis(x);
  for (int64_t& axis : axes) axis = checked_axis(axis, x.rank());
  const Value result = reducer(x, axes);
  if (keep_axes) return result;
  Shape shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) shape.push_back(x.dim(axis));
  }
  return reshape(result, shape);
}

Value reduced(const Call& op, Reduction reduction, Value x, const Ints& axes) {
  return over_axes(x, axes, op.flag("keepdim"),
                   [&](Value value, const Ints& chosen) { return reduce(reduction, value, chosen); });
}

DType dtype_of_sum(Value x) {
  return x.dtype() == DType::kBool || x.dtype() == DType::kInt32 ? DType::kInt64 : x.dtype();
}

Value sum(const Call& op) {
  const Value x = op.input("x");
  return reduced(op, Reduction::kSum, cast(x, op.optional_dtype("dtype").value_or(dtype_of_sum(x))), op.ints("axis"));
}

// Sums over the axes along which the target would be broadcast.
Value reduce_as(const Call& op) {
  const Value x = op.input("x");
  const Value target = with_rank(op.input("target"), x.rank());
  Ints axes;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    require(may_equal(target.dim(axis), 1) || may_equal(target.dim(axis), x.dim(axis)), "{} cannot be reduced to {}",
            x.shape(), op.input("target").shape());
    if (may_equal(target.dim(axis), 1)) axes.push_back(axis);
  }
  const Value sums = reduce(Reduction::kSum, cast(x, dtype_of_sum(x)), axes);
  return reshape(broadcast(sums, target.shape()), op.input("target").shape());
}

Ints axes_unless_all(const Call& op) { return op.flag("reduce_all") ? Ints{} : op.ints("axis"); }

Value product_op(const Call& op) { return reduced(op, Reduction::kProduct, op.input("x"), axes_unless_all(op)); }

template <Reduction kReduction>
Value extreme(const Call& op) {
  return reduced(op, kReduction, op.input("x"), op.ints("axis"));
}

template <Reduction kReduction>
Value truth(const Call& op) {
  return reduced(op, kReduction, cast(op.input("x"), DType::kBool), op.ints("axis"));
}

template <Reduction kReduction>
Value place_of_extreme(const Call& op) {
  const Value x = op.input("x");
  const bool flat = op.flag("flatten") || x.rank() == 0;
  const int64_t axis = flat ? 0 : checked_axis(op.integer("axis"), x.rank());
  const Value places = make(ArgReduce{kReduction, axis}, {flat ? reshape(x, {x.count()}) : x});
  const Value shaped = !op.flag("keepdims") ? squeeze(places, axis)
                       : flat               ? reshape(places, Shape(x.rank(), 1))
                                            : places;
  return cast(shaped, op.optional_dtype("dtype").value_or(DType::kInt64));
}

Value scan(const Call& op, Reduction reduction, Value x, int64_t axis) {
  const double neutral = reduction == Reduction::kProduct ? 1 : 0;
  if (x.rank() == 0) return op.flag("exclusive") ? like(x, neutral) : x;
  axis = checked_axis(axis, x.rank());
  if (op.flag("reverse")) x = flip(x, axis);
  if (op.flag("exclusive") && x.dim(axis) != 0) x = pad(x, axis, 1, -1, like(x, neutral));
  x = is_complex(x.dtype()) ? complex_scan(reduction, x, axis) : make(Scan{reduction, axis}, {x});
  return op.flag("reverse") ? flip(x, axis) : x;
}

Value cumsum(const Call& op) {
  const Value x = op.input("x");
  return scan(op, Reduction::kSum, op.flag("flatten") ? reshape(x, {x.count()}) : x, op.integer("axis"));
}

Value logsumexp(const Call& op) {
  return over_axes(op.input("x"), axes_unless_all(op), op.flag("keepdim"), [](Value x, const Ints& axes) {
    const Value largest = reduce(Reduction::kMax, x, axes);
    return largest + apply(Fn::kLog, {reduce(Reduction::kSum, apply(Fn::kExp, {x - largest}), axes)});
  });
}

Value sum_of_squares(Value x, const Ints& axes) { return reduce(Reduction::kSum, x * x, axes); }
Value length(Value x, const Ints& axes) { return apply(Fn::kSqrt, {sum_of_squares(x, axes)}); }

Value vector_norm(Value x, const Ints& axes, double order) {
  require_real(x.dtype());
  if (order == 2) return length(x, axes);
  if (order == 0) return reduce(Reduction::kSum, cast(cast(x, DType::kBool), x.dtype()), axes);
  const Value magnitude = apply(Fn::kAbs, {x});
  if (order == 1) return reduce(Reduction::kSum, magnitude, axes);
  if (std::isinf(order)) return reduce(order > 0 ? Reduction::kMax : Reduction::kMin, magnitude, axes);
  const Value total = reduce(Reduction::kSum, apply(Fn::kPower, {magnitude, like(x, order)}), axes);
  return apply(Fn::kPower, {total, like(x, 1 / order)});
}

// `epsilon` only guards the gradient.
Value p_norm(const Call& op) {
  return over_axes(op.input("x"), op.flag("asvector") ? Ints{} : op.ints("axis"), op.flag("keepdim"),
                   [&](Value x, const Ints& axes) { return vector_norm(x, axes, op.real("porder")); });
}

Value frobenius_norm(const Call& op) {
  return over_axes(op.input("x"), axes_unless_all(op), op.flag("keep_dim"), length);
}

Value l1_norm(const Call& op) {
  const Value x = op.input("x");
  return reshape(vector_norm(x, every_axis(x), 1), {});
}

Value squared_l2_norm(const Call& op) {
  const Value x = op.input("x");
  return reshape(sum_of_squares(x, every_axis(x)), {1});
}

Results scale_to_unit_length(const Call& op) {
  const Value x = op.input("x");
  const Value norm = apply(Fn::kSqrt, {sum_of_squares(x, op.ints("axis")) + op.real("epsilon")});
  return {x / norm, norm};
}

Value clip_by_norm(const Call& op) {
  const Value x = op.input("x");
  const double most = op.real("max_norm");
  require(most > 0, "'max_norm' must be positive, not {}", most);
  return x * (most / apply(Fn::kMaximum, {length(x, every_axis(x)), like(x, most)}));
}

Value dist(const Call& op) {
  const Value difference = at_least_float32(op.input("x") - op.input("y"));
  return cast(reshape(vector_norm(difference, every_axis(difference), op.real("p")), {}), op.input("x").dtype());
}

// Scales down each slice along the axis whose norm is above the limit.
Value renorm(const Call& op) {
  const Value x = op.input("x");
  require(op.real("p") > 0, "'p' must be positive, not {}", op.real("p"));
  Ints others = every_axis(x);
  others.erase(others.begin() + checked_axis(op.integer("axis"), x.rank()));
  const Value norms = vector_norm(x, others, op.real("p"));
  const Value most = like(x, op.real("max_norm"));
  return where(less(most, norms), x * (most / norms), x);
}

// Paddle has folded `unbiased` into `correction` by now. It gives 0 for a correction that exceeds the count.
Value variance(const Call& op) {
  return over_axes(
      at_least_float32(op.input("x")), op.ints("axis"), op.flag("keepdim"), [&](Value x, const Ints& axes) {
        const Value squares = sum_of_squares(x - mean(x, axes), axes);
        const double count = squares.count() == 0 ? 1 : static_cast<double>((x.count() / squares.count()).value_or(1));
        const double freedom = count - op.real("correction");
        return freedom < 0 && count > 0 ? squares * 0 : squares / std::max(freedom, 0.0);
      });
}

constexpr Composite kOps[] = {
    {"sum", sum},
    {"mean", [](const Call& op) { return over_axes(op.input("x"), op.ints("axis"), op.flag("keepdim"), mean); }},
    {"max", extreme<Reduction::kMax>},
    {"min", extreme<Reduction::kMin>},
    {"prod", product_op},
    {"all", truth<Reduction::kMin>},
    {"any", truth<Reduction::kMax>},
    {"mean_all", [](const Call& op) { return reshape(mean(op.input("x"), every_axis(op.input("x"))), {}); }},
    {"argmax", place_of_extreme<Reduction::kMax>},
    {"argmin", place_of_extreme<Reduction::kMin>},
    {"cumsum", cumsum},
    {"cumprod", [](const Call& op) { return scan(op, Reduction::kProduct, op.input("x"), op.integer("dim")); }},
    {"amax", extreme<Reduction::kMax>},
    {"amin", extreme<Reduction::kMin>},
    {"logsumexp", logsumexp},
    {"p_norm", p_norm},
    {"frobenius_norm", frobenius_norm},
    {"l1_norm", l1_norm},
    {"squared_l2_norm", squared_l2_norm},
    {"norm", scale_to_unit_length},
    {"clip_by_norm", clip_by_norm},
    {"reduce_as", reduce_as},
    {"dist", dist},
    {"renorm", renorm},
    {"var", [](const Call& op) { return cast(variance(op), op.input("x").dtype()); }},
    {"std", [](const Call& op) { return cast(apply(Fn::kSqrt, {variance(op)}), op.input("x").dtype()); }},
};

}  // namespace

Family reduction_ops() { return kOps; }

}  // namespace pirogue::core
