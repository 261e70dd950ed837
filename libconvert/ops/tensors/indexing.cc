#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"
#include "libconvert/ops/tensors/selection.h"

namespace pirogue::core {
namespace {

// The row of `padding_idx` reads as zeros.
Value embedding(const Call& op) {
  const Value ids = op.input("x");
  const Value table = op.input("weight");
  require(table.rank() == 2, "the table must be a matrix, not {}", table.type());
  const int64_t padding = op.integer("padding_idx");
  if (padding == -1) return gather(table, ids, 0);
  const Value is_word = apply(Fn::kNotEqual, {ids, scalar(op.graph(), ids.dtype(), padding)});
  const Value rows = gather(table, where(is_word, ids, like(ids, 0)), 0);
  return where(unsqueeze(is_word, -1), rows, like(rows, 0));
}

// A negative index counts from the end.
Value pick(const Call& op) {
  const Value x = op.input("x");
  const int64_t axis = op.integer("axis");
  Value index = op.input("index");
  if (index.rank() == 2) index = squeeze(index, 1);
  require(index.rank() <= 1 && is_integer(index.dtype()), "the index must be a vector of integers, not {}",
          index.type());
  return gather(x, from_end(index, x.dim(axis)), axis);
}

template <bool kLower>
Value triangle(const Call& op) {
  const Value x = op.input("x");
  const Value diagonal = unsqueeze(iota(op.graph(), x.dim(-2)), 1) + static_cast<double>(op.integer("diagonal"));
  const Value column = iota(op.graph(), x.dim(-1));
  return where(kLower ? less(diagonal, column) : less(column, diagonal), like(x, 0), x);
}

Value gather_nd(const Call& op) { return take(op.input("x"), places_of_tuples(op.input("x"), op.input("index"))); }

Value index_sample(const Call& op) {
  const Value x = op.input("x");
  const Value index = op.input("index");
  require(x.rank() == 2 && may_equal(x.dim(0), index.dim(0)), "{} needs a row of indices for each row, not {}",
          x.shape(), index.shape());
  return take_along(x, checked_index(index, x.dim(1)), 1);
}

Value one_hot(const Call& op) {
  const Dim classes = op.dim("num_classes");
  if (classes == -1) throw Unsupported("taking the number of classes from the data is not supported");
  require(may_reach(classes, 0), "there cannot be {} classes", classes);
  const Value labels = unsqueeze(checked_index(op.input("x"), classes), -1);
  return cast(apply(Fn::kEqual, {labels, iota(op.graph(), classes)}), DType::kFloat32);
}

Dim longest_of(const Call& op, Value lengths) {
  if (lengths.count() == 0) return 0;
  return max(op.sizes_in(cast(reduce(Reduction::kMax, flattened(lengths), {0}), DType::kInt64))[0], 0);
}

// A negative `max_len` stands for the largest length.
Value sequence_mask(const Call& op) {
  const Value lengths = op.input("x");
  const Dim given = op.dim("max_len");
  const Dim longest = may_reach(given, 0) ? given : longest_of(op, lengths);
  return cast(less(cast(iota(op.graph(), longest), lengths.dtype()), unsqueeze(lengths, -1)), op.dtype("out_dtype"));
}

// An index becomes its place in one of several equal shards, if it falls in that one.
Value shard_index(const Call& op) {
  const int64_t count = op.integer("index_num");
  const int64_t shards = op.integer("nshards");
  const int64_t shard = op.integer("shard_id");
  require(count > 0 && shard >= 0 && shard < shards, "there is no shard {} of {} over {} indices", shard, shards,
          count);
  const Value index = checked_index(op.input("input"), count);
  const Value size = like(index, static_cast<double>(ceil_div(Dim(count), shards).value()));
  const Value is_here = apply(Fn::kEqual, {apply(Fn::kFloorDivide, {index, size}), like(index, op.real("shard_id"))});
  const Value places = where(is_here, apply(Fn::kRemainder, {index, size}), op.scalar("ignore_value", DType::kInt64));
  return cast(places, op.input("input").dtype());
}

// `y` has a row for each diagonal, in the order of the other axes of `x`.
Value fill_diagonal_tensor(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  const int64_t row_axis = checked_axis(op.integer("dim1"), x.rank());
  const int64_t column_axis = checked_axis(op.integer("dim2"), x.rank());
  require(row_axis != column_axis, "a diagonal needs two axes, not axis {} twice", row_axis);
  const Dim first_row = max(0 - op.dim("offset"), 0);
  const Dim length = max(min(x.dim(row_axis) - first_row, x.dim(column_axis) - max(op.dim("offset"), 0)), 0);
  Ints order;
  Shape needed;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (axis == row_axis || axis == column_axis) continue;
    order.push_back(axis);
    needed.push_back(x.dim(axis));
  }
  order.insert(order.end(), {row_axis, column_axis});
  needed.push_back(length);
  require(may_equal(y.dim(-1), length) && may_equal(y.count(), element_count(needed)),
          "the diagonals have the shape {}, not {}", needed, y.shape());
  if (length == 0) return x;
  const Value by_row = pad(reshape(y, needed), -1, first_row, x.dim(row_axis) - first_row - length, like(y, 0));
  const auto places = [&](int64_t axis) { return along(iota(op.graph(), x.dim(axis)), axis, x.rank()); };
  return where(apply(Fn::kEqual, {places(row_axis) + op.real("offset"), places(column_axis)}),
               transpose(unsqueeze(by_row, -1), inverse_order(order)), x);
}

constexpr Composite kOps[] = {
    {"embedding", embedding},
    {"gather", pick},
    {"index_select", pick},
    {"tril", triangle<true>},
    {"triu", triangle<false>},
    {"gather_nd", gather_nd},
    {"take_along_axis",
     [](const Call& op) { return take_along(op.input("arr"), op.input("indices"), op.integer("axis")); }},
    {"index_sample", index_sample},
    {"one_hot", one_hot},
    {"sequence_mask", sequence_mask},
    {"shard_index", shard_index},
    {"fill_diagonal_tensor", fill_diagonal_tensor},
};

}  // namespace

Family indexing_ops() { return kOps; }

}  // namespace pirogue::core
