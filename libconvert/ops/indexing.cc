#include "libconvert/ops/registry.h"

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
  index = cast(index, DType::kInt64);
  const Value wrapped = index + static_cast<double>(x.dim(axis).value_or(0));
  const Value wraps = apply(Fn::kNotEqual, {less(index, like(index, 0)), less(wrapped, like(index, 0))});
  return gather(x, where(wraps, wrapped, index), axis);
}

template <bool kLower>
Value triangle(const Call& op) {
  const Value x = op.input("x");
  const Value diagonal = unsqueeze(iota(op.graph(), x.dim(-2)), 1) + static_cast<double>(op.integer("diagonal"));
  const Value column = iota(op.graph(), x.dim(-1));
  return where(kLower ? less(diagonal, column) : less(column, diagonal), like(x, 0), x);
}

constexpr Composite kOps[] = {
    {"embedding", embedding}, {"gather", pick},          {"index_select", pick},
    {"tril", triangle<true>}, {"triu", triangle<false>},
};

}  // namespace

Family indexing_ops() { return kOps; }

}  // namespace pirogue::core
