#include <numeric>

#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Ints every_axis(Value x) {
  Ints axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// No axes means all of them.
template <typename Reducer>
Value over_axes(const Call& op, Value x, Ints axes, Reducer reducer) {
  if (axes.empty() || x.rank() == 0) axes = every_axis(x);
  for (int64_t& axis : axes) axis = checked_axis(axis, x.rank());
  const Value result = reducer(x, axes);
  if (op.flag("keepdim")) return result;
  Shape shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) shape.push_back(x.dim(axis));
  }
  return reshape(result, shape);
}

Value reduced(const Call& op, Reduction reduction, Value x, const Ints& axes) {
  return over_axes(op, x, axes, [&](Value value, const Ints& chosen) { return reduce(reduction, value, chosen); });
}

Value sum(const Call& op) {
  const Value x = op.input("x");
  const bool counts = x.dtype() == DType::kBool || x.dtype() == DType::kInt32;
  const DType dtype = op.optional_dtype("dtype").value_or(counts ? DType::kInt64 : x.dtype());
  return reduced(op, Reduction::kSum, cast(x, dtype), op.ints("axis"));
}

Value product_op(const Call& op) {
  return reduced(op, Reduction::kProduct, op.input("x"), op.flag("reduce_all") ? Ints{} : op.ints("axis"));
}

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

Value cumsum(const Call& op) {
  Value x = op.input("x");
  if (op.flag("flatten")) x = reshape(x, {x.count()});
  if (x.rank() == 0) return op.flag("exclusive") ? like(x, 0) : x;
  const int64_t axis = checked_axis(op.integer("axis"), x.rank());
  if (op.flag("reverse")) x = flip(x, axis);
  if (op.flag("exclusive") && x.dim(axis) != 0) x = pad(x, axis, 1, -1, like(x, 0));
  x = make(Scan{Reduction::kSum, axis}, {x});
  return op.flag("reverse") ? flip(x, axis) : x;
}

constexpr Composite kOps[] = {
    {"sum", sum},
    {"mean", [](const Call& op) { return over_axes(op, op.input("x"), op.ints("axis"), mean); }},
    {"max", extreme<Reduction::kMax>},
    {"min", extreme<Reduction::kMin>},
    {"prod", product_op},
    {"all", truth<Reduction::kMin>},
    {"any", truth<Reduction::kMax>},
    {"mean_all", [](const Call& op) { return reshape(mean(op.input("x"), every_axis(op.input("x"))), {}); }},
    {"argmax", place_of_extreme<Reduction::kMax>},
    {"argmin", place_of_extreme<Reduction::kMin>},
    {"cumsum", cumsum},
};

}  // namespace

Family reduction_ops() { return kOps; }

}  // namespace pirogue::core
