#include "libconvert/core/build.h"

#include "libconvert/base/axes.h"
#include "libconvert/core/complex.h"

namespace pirogue::core {

Value literal(Graph& graph, Tensor value) { return graph.add(Literal{std::move(value)}); }

Value like(Value x, double value) {
  const TensorType type{part_dtype(x.dtype()), Shape(x.rank(), 1)};
  return cast(literal(*x->graph, Tensor::of<double>(type, {&value, 1})), x.dtype());
}

Value unknown(Graph& graph, TensorType type) {
  return graph.add(Input{-1 - static_cast<int64_t>(graph.size()), std::move(type)});
}

Value dims_tensor(Graph& graph, const Shape& dims) {
  if (is_known(dims))
    return literal(graph, Tensor::of<int64_t>({DType::kInt64, {std::ssize(dims)}}, known_sizes(dims)));
  Values parts;
  for (const Dim dim : dims)
    parts.push_back(dim.known() ? dims_tensor(graph, {dim}) : unknown(graph, {DType::kInt64, {1}}));
  return concat(parts, 0);
}

Value iota(Graph& graph, Dim count) {
  return count.known() ? graph.add(Iota{count}) : unknown(graph, {DType::kInt64, {count}});
}

bool is_number(Value x, double number) {
  const auto* op = x.as<Literal>();
  return op != nullptr && x.count() == 1 && !is_complex(x.dtype()) && op->value.elements<double>()[0] == number;
}

Value apply(Fn fn, Values operands) {
  if (is_complex(operands.back().dtype())) return complex_apply(fn, operands);
  int64_t rank = 0;
  for (const Value operand : operands) rank = std::max(rank, operand.rank());
  for (Value& operand : operands) operand = with_rank(operand, rank);
  return make(Elementwise{fn}, operands);
}

Value cast(Value x, DType dtype) {
  if (x.dtype() == dtype) return x;
  if (is_complex(x.dtype()) || is_complex(dtype)) return complex_cast(x, dtype);
  const auto* op = x.as<Literal>();
  return op != nullptr ? literal(*x->graph, op->value.converted(dtype)) : make(Cast{dtype}, {x});
}

Value bitcast(Value x, DType dtype) { return x.dtype() == dtype ? x : make(Bitcast{dtype, x.shape()}, {x}); }

Value reshape(Value x, Shape shape) {
  if (x.shape() == shape && is_known(shape)) return x;
  if (x.as<Reshape>() != nullptr && is_known(x.shape())) return reshape(x.input(), std::move(shape));
  if (const auto* op = x.as<Literal>(); op != nullptr && element_count(shape) == x.count()) {
    return literal(*x->graph, Tensor({x.dtype(), std::move(shape)}, op->value.storage()));
  }
  return make(Reshape{std::move(shape)}, {x});
}

Value with_rank(Value x, int64_t rank) {
  if (x.rank() == rank) return x;
  require(x.rank() < rank, "{} has more than {} dimensions", x.shape(), rank);
  Shape shape = x.shape();
  shape.insert(shape.begin(), rank - x.rank(), 1);
  return reshape(x, shape);
}

Value unsqueeze(Value x, int64_t axis) {
  Shape shape = x.shape();
  shape.insert(shape.begin() + checked_axis(axis, x.rank() + 1), 1);
  return reshape(x, shape);
}

Value squeeze(Value x, int64_t axis) {
  require(may_equal(x.dim(axis), 1), "axis {} of {} does not have a size of 1", axis, x.shape());
  Shape shape = x.shape();
  shape.erase(shape.begin() + checked_axis(axis, x.rank()));
  return reshape(x, shape);
}

Value along(Value vector, int64_t axis, int64_t rank) {
  Shape shape(rank, 1);
  shape[checked_axis(axis, rank)] = vector.count();
  return reshape(vector, shape);
}

Value transpose(Value x, Ints order) {
  if (std::ssize(order) == x.rank() && order == axis_range(0, x.rank())) return x;
  return make(Transpose{std::move(order)}, {x});
}

Value swap_axes(Value x, int64_t first, int64_t second) {
  Ints order = axis_range(0, x.rank());
  std::swap(order[checked_axis(first, x.rank())], order[checked_axis(second, x.rank())]);
  return transpose(x, order);
}

Value broadcast(Value x, const Shape& shape) {
  x = with_rank(x, std::ssize(shape));
  return x.shape() == shape && is_known(shape) ? x : make(Broadcast{shape}, {x});
}

Value slice(Value x, int64_t axis, Dim start, Dim count, int64_t step) {
  axis = checked_axis(axis, x.rank());
  if (start == 0 && step == 1 && count.known() && count == x.dim(axis)) return x;
  Slice op{Ints(x.rank(), 0), Ints(x.rank(), 1), x.shape()};
  op.shape[axis] = count;
  if (!start.known()) return unknown(*x->graph, {x.dtype(), op.shape});
  op.starts[axis] = count == 0 ? 0 : start.value();
  op.steps[axis] = count == 0 || count == 1 ? 1 : step;
  return make(std::move(op), {x});
}

Value flip(Value x, int64_t axis) { return slice(x, axis, x.dim(axis) - 1, x.dim(axis), -1); }

Value concat(Values parts, int64_t axis) {
  require(!parts.empty(), "there is nothing to join");
  return parts.size() == 1 ? parts[0] : make(Concat{checked_axis(axis, parts[0].rank())}, parts);
}

Value pad(Value x, int64_t axis, Dim before, Dim after, Value filler) {
  axis = checked_axis(axis, x.rank());
  const auto margin = [&](Dim size) {
    Shape shape = x.shape();
    shape[axis] = size;
    return broadcast(reshape(filler, {}), shape);
  };
  if (!may_reach(before, 0)) x = slice(x, axis, 0 - before, x.dim(axis) + before);
  if (!may_reach(after, 0)) x = slice(x, axis, 0, x.dim(axis) + after);
  Values parts{x};
  if (may_reach(before, 1)) parts.insert(parts.begin(), margin(before));
  if (may_reach(after, 1)) parts.push_back(margin(after));
  return concat(parts, axis);
}

Value gather(Value table, Value indices, int64_t axis) {
  require(is_integer(indices.dtype()), "indices must be integers, not {}", indices.type());
  return make(Gather{checked_axis(axis, table.rank())}, {table, cast(indices, DType::kInt64)});
}

Value scatter(Value x, Value indices, Value updates, std::optional<Reduction> reduction) {
  require(is_integer(indices.dtype()), "indices must be integers, not {}", indices.type());
  if (is_complex(x.dtype()) && reduction == Reduction::kSum)
    return from_pairs(scatter(to_pairs(x), indices, to_pairs(updates), reduction));
  return make(Scatter{reduction.has_value(), reduction.value_or(Reduction::kSum)},
              {x, cast(indices, DType::kInt64), updates});
}

Value reduce(Reduction reduction, Value x, Ints axes) {
  for (int64_t& axis : axes) axis = checked_axis(axis, x.rank());
  std::ranges::sort(axes);
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  if (is_complex(x.dtype())) return complex_reduce(reduction, x, axes);
  for (size_t end = axes.size(), first = end; end > 0; end = first) {
    for (first = end - 1; first > 0 && axes[first - 1] + 1 == axes[first];) --first;
    x = make(Reduce{reduction, axes[first], static_cast<int64_t>(end - first)}, {x});
  }
  return x;
}

Value mean(Value x, const Ints& axes) {
  // The sum of halves would overflow long before their mean does.
  if (is_float(x.dtype()) && size_of(x.dtype()) == 2) return cast(mean(cast(x, DType::kFloat32), axes), x.dtype());
  const Value sum = reduce(Reduction::kSum, x, axes);
  Dim count = 1;
  for (int64_t axis = 0; axis < x.rank(); ++axis) count = count * (sum.dim(axis) == 1 ? x.dim(axis) : 1);
  return sum / static_cast<double>(count.value_or(1));
}

Value matmul(Value a, Value b) {
  require(a.rank() > 0 && b.rank() > 0, "cannot multiply {} by {}", a.shape(), b.shape());
  if (is_complex(a.dtype())) return complex_matmul(a, b);
  if (b.rank() == 1) return squeeze(matmul(a, unsqueeze(b, 1)), -1);
  if (a.rank() == 1) return squeeze(matmul(unsqueeze(a, 0), b), -2);
  const int64_t rank = std::max(a.rank(), b.rank());
  return make(Matmul{}, {with_rank(a, rank), with_rank(b, rank)});
}

}  // namespace pirogue::core
