#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// A positive offset is above the main diagonal.
Value on_diagonal(Graph& graph, Dim rows, Dim columns, int64_t offset) {
  return apply(Fn::kEqual, {unsqueeze(iota(graph, rows), 1) + static_cast<double>(offset), iota(graph, columns)});
}

// The order of axes that puts these two last.
Ints matrices_last(int64_t rank, int64_t row_axis, int64_t column_axis) {
  const Ints pair{checked_axis(row_axis, rank), checked_axis(column_axis, rank)};
  require(pair[0] != pair[1], "a diagonal needs two axes, not axis {} twice", pair[0]);
  Ints order;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (axis != pair[0] && axis != pair[1]) order.push_back(axis);
  }
  order.insert(order.end(), pair.begin(), pair.end());
  return order;
}

// Of the last two axes.
Value read_diagonal(Value x, int64_t offset) {
  const Dim rows = x.dim(-2);
  const Dim columns = x.dim(-1);
  const Dim first_row = max(Dim(0) - offset, 0);
  const Dim first_column = max(Dim(offset), 0);
  Shape flat(x.shape().begin(), x.shape().end() - 1);
  flat.back() = rows * columns;
  const Dim length = max(min(rows - first_row, columns - first_column), 0);
  return slice(reshape(x, flat), -1, first_row * columns + first_column, length, columns.value_or(0) + 1);
}

// The last axis becomes a diagonal of square matrices.
Value spread_diagonal(Value x, int64_t offset, Value filler) {
  const Value by_column = pad(x, -1, max(Dim(offset), 0), max(Dim(0) - offset, 0), filler);
  const Dim size = by_column.dim(-1);
  return where(on_diagonal(*x->graph, size, size, offset), unsqueeze(by_column, -2), filler);
}

Value eye(const Call& op) {
  const Dim rows = op.dim("num_rows");
  Dim columns = op.dim("num_columns");
  if (columns == -1) columns = rows;
  require(may_reach(rows, 0) && may_reach(columns, 0), "a matrix cannot be {} x {}", rows, columns);
  return cast(on_diagonal(op.graph(), rows, columns, 0), op.dtype("dtype"));
}

Value diag(const Call& op) {
  const Value x = op.input("x");
  require(x.rank() <= 2, "a vector or a matrix is needed, not {}", x.type());
  if (x.rank() == 2) return read_diagonal(x, op.integer("offset"));
  return spread_diagonal(with_rank(x, 1), op.integer("offset"), op.scalar("padding_value", x.dtype()));
}

Value diagonal(const Call& op) {
  const Value x = op.input("x");
  return read_diagonal(transpose(x, matrices_last(x.rank(), op.integer("axis1"), op.integer("axis2"))),
                       op.integer("offset"));
}

Value diag_embed(const Call& op) {
  const Value x = op.input("input");
  const Value matrices = spread_diagonal(x, op.integer("offset"), like(x, 0));
  return transpose(matrices, inverse_order(matrices_last(matrices.rank(), op.integer("dim1"), op.integer("dim2"))));
}

// Paddle walks the flat tensor one step along every axis at a time, so with `wrap` a tall matrix starts over after a
// blank row. The offset moves each place within its row.
Value fill_diagonal(const Call& op) {
  const Value x = op.input("x");
  const Dim columns = x.dim(1);
  if (!x.count().known()) return unknown(op.graph(), x.type());
  if (x.count() == 0) return x;
  Dim stride = 0;
  for (const Dim size : x.shape()) stride = stride * size + 1;
  const Value place = reshape(iota(op.graph(), x.count()), x.shape());
  const Value unmoved = place - op.real("offset");
  const auto number = [&](Dim value) { return scalar(op.graph(), DType::kInt64, value.value()); };
  const auto row = [&](Value at) { return apply(Fn::kFloorDivide, {at, number(columns)}); };
  Value filled = apply(Fn::kAnd, {apply(Fn::kEqual, {apply(Fn::kRemainder, {unmoved, number(stride)}), number(0)}),
                                  apply(Fn::kEqual, {row(unmoved), row(place)})});
  if (!op.flag("wrap")) filled = apply(Fn::kAnd, {filled, less(row(place), number(columns))});
  return where(filled, op.scalar("value", x.dtype()), x);
}

constexpr Composite kOps[] = {
    {"eye", eye}, {"diag", diag}, {"diagonal", diagonal}, {"diag_embed", diag_embed}, {"fill_diagonal", fill_diagonal},
};

}  // namespace

Family diagonal_ops() { return kOps; }

}  // namespace pirogue::core
