#include <cfloat>
#include <numeric>

#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/selection.h"

namespace pirogue::core {
namespace {

enum class Grouping : uint8_t { kSorted, kConsecutive };

// Groups the equal rows of a matrix. Gives each group's first row, each row's group, and each group's size. NaN sorts
// last and equals nothing.
template <typename Wide>
Tensors group_rows(const Tensor& matrix, Grouping grouping) {
  const std::vector<Wide> elements = matrix.elements<Wide>();
  const int64_t width = matrix.shape()[1].value();
  const auto row = [&](int64_t place) { return std::span(elements).subspan(place * width, width); };
  std::vector<int64_t> order(matrix.shape()[0].value());
  std::iota(order.begin(), order.end(), 0);
  if (grouping == Grouping::kSorted) {
    const auto precedes = [](Wide a, Wide b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
    std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      return std::ranges::lexicographical_compare(row(a), row(b), precedes);
    });
  }
  std::vector<int64_t> firsts;
  std::vector<int64_t> groups(order.size());
  std::vector<int64_t> sizes;
  for (const int64_t place : order) {
    if (firsts.empty() || !std::ranges::equal(row(place), row(firsts.back()))) {
      firsts.push_back(place);
      sizes.push_back(0);
    }
    groups[place] = std::ssize(firsts) - 1;
    ++sizes.back();
  }
  return {vector_of(firsts), vector_of(groups), vector_of(sizes)};
}

struct Distinct {
  Value entries;
  Value firsts;
  Value inverse;
  Value counts;
};

Distinct distinct(const Call& op, Grouping grouping) {
  const Ints axes = op.ints("axis");
  require(axes.size() <= 1, "it takes one axis, not {}", axes);
  const DType dtype = op.dtype("dtype");
  require(dtype == DType::kInt32 || dtype == DType::kInt64, "indices must be int32 or int64, not {}", dtype);
  const Value x = axes.empty() ? flattened(op.input("x")) : op.input("x");
  const int64_t axis = axes.empty() ? 0 : axes[0];
  const Value rows = swap_axes(x, 0, axis);
  const Value matrix = reshape(rows, {rows.dim(0), element_count(std::span(rows.shape()).subspan(1))});
  const TensorType by_group{DType::kInt64, {Dim()}};
  const Values found =
      op.on_host({matrix}, {by_group, {DType::kInt64, {rows.dim(0)}}, by_group}, [grouping](const Tensors& inputs) {
        return is_float(inputs[0].dtype()) ? group_rows<double>(inputs[0], grouping)
                                           : group_rows<int64_t>(inputs[0], grouping);
      });
  return {gather(x, found[0], axis), cast(found[0], dtype), cast(found[1], dtype), cast(found[2], dtype)};
}

Item if_asked(const Call& op, std::string_view flag, Value result) { return op.flag(flag) ? result : Value(); }

// Paddle 3 sorts whatever `is_sorted` says.
Results unique(const Call& op) {
  const Distinct found = distinct(op, Grouping::kSorted);
  return {found.entries, if_asked(op, "return_index", found.firsts), found.inverse,
          if_asked(op, "return_counts", found.counts)};
}

Results unique_consecutive(const Call& op) {
  const Distinct found = distinct(op, Grouping::kConsecutive);
  return {found.entries, if_asked(op, "return_inverse", found.inverse), if_asked(op, "return_counts", found.counts)};
}

// What each entry of `x` adds to its bin, as a vector.
Value weights_of(Value x, Value weights, DType dtype) {
  if (!weights) return broadcast(scalar(*x->graph, dtype, 1.0), {x.count()});
  require(may_equal(weights.count(), x.count()), "the weights {} do not fit {}", weights.shape(), x.shape());
  return cast(flattened(weights), dtype);
}

Value add_up(Dim length, Value bins, Value weights) {
  return scatter(broadcast(like(weights, 0), {length}), bins, weights, Reduction::kSum);
}

Value bincount(const Call& op) {
  const Value x = op.input("x");
  require(x.rank() == 1 && is_integer(x.dtype()), "a vector of integers is needed, not {}", x.type());
  const Value weights = op.optional_input("weights");
  const DType dtype = !weights ? DType::kInt64 : weights.dtype() == DType::kFloat32 ? DType::kFloat32 : DType::kFloat64;
  Dim length = op.dim("minlength");
  require(may_reach(length, 0), "'minlength' cannot be {}", length);
  if (x.count() != 0) {
    // The smallest is cut off at 0, so that only the largest decides what is compiled.
    const Value smallest = apply(Fn::kMinimum, {reduce(Reduction::kMin, x, {0}), like(x, 0)});
    const Shape bounds = op.sizes_in(concat({smallest, reduce(Reduction::kMax, x, {0})}, 0));
    require(may_reach(bounds[0], 0), "there is no bin {}", bounds[0]);
    length = max(length, bounds[1] + 1);
  } else if (op.semantics() == ir::Semantics::kUpTo30) {
    length = 0;
  }
  return add_up(length, x, weights_of(x, weights, dtype));
}

// Equal bounds stand for those of the data. The last bin includes its upper edge.
Value histogram(const Call& op) {
  const Value given = flattened(op.input("input"));
  const Value x = is_integer(given.dtype()) ? cast(given, DType::kInt64) : given;
  const int64_t count = op.integer("bins");
  require(count > 0 && op.real("min") <= op.real("max") && std::isfinite(op.real("max") - op.real("min")),
          "there cannot be {} bins from {} to {}", count, op.real("min"), op.real("max"));
  Value low = like(x, op.real("min"));
  Value high = like(x, op.real("max"));
  if (op.real("min") == op.real("max") && x.count() != 0) {
    require_within(op, x, -DBL_MAX, DBL_MAX, "a bound of the histogram");
    low = reduce(Reduction::kMin, x, {0});
    high = reduce(Reduction::kMax, x, {0});
  }
  const Value margin = cast(apply(Fn::kEqual, {low, high}), x.dtype());
  low = low - margin;
  high = high + margin;
  const Value is_inside = apply(Fn::kAnd, {apply(Fn::kLessEqual, {low, x}), apply(Fn::kLessEqual, {x, high})});
  const auto bins = static_cast<double>(count);
  const Value places = clip(cast((where(is_inside, x, low) - low) * bins / (high - low), DType::kInt64), 0, bins - 1);
  const Value given_weights = op.optional_input("weight");
  const Value weights =
      weights_of(x, given_weights, given_weights || op.flag("density") ? DType::kFloat32 : DType::kInt64);
  const Value totals = add_up(count, places, where(is_inside, weights, like(weights, 0)));
  if (!op.flag("density")) return totals;
  return totals * (bins / cast(high - low, DType::kFloat32) / reduce(Reduction::kSum, totals, {0}));
}

constexpr Composite kOps[] = {
    {"unique", unique},
    {"unique_consecutive", unique_consecutive},
    {"bincount", bincount},
    {"histogram", histogram},
};

}  // namespace

Family counting_ops() { return kOps; }

}  // namespace pirogue::core
