#include <cfloat>

#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"
#include "libconvert/ops/tensors/selection.h"

namespace pirogue::core {
namespace {

Value is_nan(Value x) { return apply(Fn::kNotEqual, {x, x}); }

// Along an axis, the latest place so far at which `holds` is true, or 0.
Value latest_place(Value holds, int64_t axis) {
  const Value places = along(iota(*holds->graph, holds.dim(axis)), axis, holds.rank());
  return make(Scan{Reduction::kMax, axis}, {where(holds, places, like(places, 0))});
}

// A tensor with some axes merged into a last one, and the shape that reducing those gives.
struct Rows {
  Value entries;
  Shape reduced;
};

// No axes means all.
Rows rows_along(Value x, Ints axes, bool keepdim) {
  if (x.rank() == 0) return {flattened(x), {}};
  for (int64_t& axis : axes) axis = checked_axis(axis, x.rank());
  Ints order;
  Shape shape;
  Shape reduced;
  Dim length = 1;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (axes.empty() || std::ranges::count(axes, axis) > 0) {
      length = length * x.dim(axis);
      if (keepdim) reduced.push_back(1);
    } else {
      order.push_back(axis);
      shape.push_back(x.dim(axis));
      reduced.push_back(x.dim(axis));
    }
  }
  shape.push_back(length);
  order.insert(order.end(), axes.begin(), axes.end());
  return {reshape(axes.empty() ? x : transpose(x, order), shape), reduced};
}

// Of two middle entries, the mode "avg" gives the mean and both places, and "min" just the lower one. Unless NaN is
// skipped, the first one is the median. Where there is no entry the place is -1.
template <bool kSkipsNan>
Results median(const Call& op) {
  const std::string_view how = op.text("mode");
  require(how == "avg" || how == "min", "'mode' must be avg or min, not '{}'", how);
  auto [x, shape] = rows_along(op.input("x"), op.ints("axis"), op.flag("keepdim"));
  if (x.dim(-1) == 0) {
    require(is_float(x.dtype()), "{} has no median along an empty axis", op.input("x").type());
    x = pad(x, -1, 0, 1, like(x, NAN));
  }
  const Value order = make(ArgSort{x.rank() - 1, false}, {x});
  const Value numbers = reduce(Reduction::kSum, cast(apply(Fn::kEqual, {x, x}), DType::kInt64), {-1});
  Value middles = concat({(numbers - 1) / 2, numbers / 2}, -1);
  if (!kSkipsNan) middles = where(less(numbers, dims_tensor(op.graph(), {x.dim(-1)})), numbers, middles);
  Value places = take_along(order, middles, -1);
  const Value entries = take_along(x, places, -1);
  if (kSkipsNan) places = where(less(like(numbers, 0), numbers), places, like(places, -1));
  const Value lower = slice(entries, -1, 0, 1);
  if (how == "min") return {reshape(lower, shape), reshape(slice(places, -1, 0, 1), shape)};
  const Value is_single = apply(Fn::kEqual, {slice(middles, -1, 0, 1), slice(middles, -1, 1, 1)});
  const Value average = reshape(where(is_single, lower, (lower + slice(entries, -1, 1, 1)) / 2), shape);
  shape.push_back(2);
  return {average, reshape(places, shape)};
}

// The smallest of the most frequent values, and its last place.
Results mode(const Call& op) {
  const auto [x, shape] = rows_along(op.input("x"), {op.integer("axis")}, op.flag("keepdim"));
  const int64_t last = x.rank() - 1;
  require(x.dim(last) != 0, "{} has no mode along an empty axis", op.input("x").type());
  const Value order = make(ArgSort{last, false}, {x});
  const Value sorted = take_along(x, order, last);
  const Value starts_run = apply(Fn::kNotEqual, {sorted, pad(sorted, last, 1, -1, like(x, 0))});
  const Value into_run = iota(op.graph(), x.dim(last)) - latest_place(starts_run, last);
  const Value place = take_along(order, make(ArgReduce{Reduction::kMax, last}, {into_run}), last);
  return {reshape(take_along(x, place, last), shape), reshape(place, shape)};
}

// Of equal entries the latest counts, and NaN beats every number.
template <Reduction kReduction>
Results running_extreme(const Call& op) {
  const Value given = op.input("x");
  const Value x = given.rank() == 0 ? flattened(given) : given;
  const int64_t axis = checked_axis(op.integer("axis"), x.rank());
  const Value is_extreme = apply(Fn::kEqual, {x, make(Scan{kReduction, axis}, {x})});
  const Value places = latest_place(apply(Fn::kOr, {is_extreme, is_nan(x)}), axis);
  return {reshape(take_along(x, places, axis), given.shape()), reshape(cast(places, op.dtype("dtype")), given.shape())};
}

Value log_add_exp(Value a, Value b) {
  const Value rises = less(a, b);
  const Value larger = where(rises, b, a);
  const Value gap = where(rises, a, b) - larger;
  const Value are_same_infinity = apply(Fn::kAnd, {apply(Fn::kEqual, {a, b}), is_nan(gap)});
  return larger + apply(Fn::kLog1p, {apply(Fn::kExp, {where(are_same_infinity, like(gap, 0), gap)})});
}

// A cumulative sum after one shift would lose the early entries when a later one is far larger. So each round joins
// spans of twice the length, with a shift of their own.
Value logcumsumexp(const Call& op) {
  const Value given = op.flag("flatten") ? flattened(op.input("x")) : op.input("x");
  require(is_float(given.dtype()), "floats are needed, not {}", given.type());
  Value x = cast(given.rank() == 0 ? flattened(given) : given, std::max(given.dtype(), DType::kFloat32));
  const int64_t axis = op.integer("axis");
  const int64_t length = x.dim(axis).value_or(0);
  if (op.flag("reverse")) x = flip(x, axis);
  for (int64_t span = 1; span < length; span *= 2) {
    const Value joined = log_add_exp(slice(x, axis, 0, length - span), slice(x, axis, span, length - span));
    x = concat({slice(x, axis, 0, span), joined}, axis);
  }
  // Paddle starts from the lowest finite number.
  const double lowest = x.dtype() == DType::kFloat64 ? -DBL_MAX : -FLT_MAX;
  if (op.flag("exclusive") && length > 0) x = pad(x, axis, 1, -1, like(x, lowest));
  return reshape(cast(op.flag("reverse") ? flip(x, axis) : x, given.dtype()), given.shape());
}

constexpr Composite kOps[] = {
    {"median", median<false>},
    {"nanmedian", median<true>},
    {"mode", mode},
    {"cummax", running_extreme<Reduction::kMax>},
    {"cummin", running_extreme<Reduction::kMin>},
    {"logcumsumexp", logcumsumexp},
};

}  // namespace

Family order_statistic_ops() { return kOps; }

}  // namespace pirogue::core
