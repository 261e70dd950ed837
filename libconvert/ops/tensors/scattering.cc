#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"
#include "libconvert/ops/tensors/selection.h"

namespace pirogue::core {
namespace {

// `updates` broadcasts to what take() would give. Without a reduction, the last update of a place wins.
Value put(Value x, const Places& places, Value updates, std::optional<Reduction> reduction = {}) {
  const Value table = merge_leading(x, places.axes);
  Shape taken = places.rows.shape();
  taken.insert(taken.end(), table.shape().begin() + 1, table.shape().end());
  while (updates.rank() > std::ssize(taken) && updates.dim(0) == 1) updates = squeeze(updates, 0);
  const int64_t rank = places.rows.rank();
  return reshape(
      scatter(table, merge_leading(places.rows, rank), merge_leading(broadcast(updates, taken), rank), reduction),
      x.shape());
}

// The shape that Python's indexing gives a region: integers drop their axes, and each None adds one.
Shape indexed_shape(const Shape& region, const Ints& dropped, const Ints& added) {
  const int64_t rank = std::ssize(region);
  Shape shape;
  for (int64_t axis = 0; axis <= rank; ++axis) {
    for (const int64_t place : added) {
      if (std::clamp<int64_t>(place, 0, rank) == axis) shape.push_back(1);
    }
    if (axis < rank && std::ranges::count(dropped, axis) == 0) shape.push_back(region[axis]);
  }
  return shape;
}

Value set_value(const Call& op, Value values) {
  const Value x = op.input("x");
  const Ints dropped = op.ints("decrease_axes");
  // The axes after the last that is cut stay whole, as rows.
  int64_t cut_axes = 0;
  for (const int64_t axis : op.ints("axes")) cut_axes = std::max(cut_axes, checked_axis(axis, x.rank()) + 1);
  Shape shape = x.shape();
  std::fill(shape.begin() + cut_axes, shape.end(), 1);
  const Value rows = slice_axes(op, reshape(iota(op.graph(), element_count(shape)), shape), op.dims("steps"), dropped);
  Shape region = x.shape();
  std::copy_n(rows.shape().begin(), cut_axes, region.begin());
  if (element_count(region) == 0) return x;
  const Shape indexed = indexed_shape(region, dropped, op.ints("none_axes"));
  while (values.rank() > std::ssize(indexed) && values.dim(0) == 1) values = squeeze(values, 0);
  return put(x, {cut_axes, reshape(rows, {region.begin(), region.begin() + cut_axes})},
             reshape(broadcast(cast(values, x.dtype()), indexed), region));
}

Value set_listed_values(const Call& op) {
  return set_value(
      op, attribute_tensor(op.graph(), op.op().attribute("values"), {op.input("x").dtype(), op.dims("shape")}));
}

// Unless they `overwrite`, the updates of a row add up, and their sum replaces it.
Value scatter_op(const Call& op) {
  const Value x = op.input("x");
  Value index = op.input("index");
  if (index.rank() == 2) index = squeeze(index, 1);
  require(index.rank() <= 1, "the index must be a vector, not {}", index.type());
  const Places places = places_at(x, {index});
  Value updates = op.input("updates");
  if (index.rank() == 1) updates = slice(updates, 0, 0, index.count());  // there may be rows to spare
  if (op.flag("overwrite")) return put(x, places, updates);
  return put(put(x, places, like(x, 0)), places, updates, Reduction::kSum);
}

Value scatter_nd_add(const Call& op) {
  const Value x = op.input("x");
  return put(x, places_of_tuples(x, op.input("index")), op.input("updates"), Reduction::kSum);
}

Value index_add(const Call& op) {
  const int64_t axis = op.integer("axis");
  const Value x = swap_axes(op.input("x"), 0, axis);
  const Value updates = swap_axes(op.input("add_value"), 0, axis);
  return swap_axes(put(x, places_at(x, {op.input("index")}), updates, Reduction::kSum), 0, axis);
}

// A mask stands for the coordinates of its true entries, along as many axes as it has.
Values without_masks(const Call& op, Value x, const Values& indices) {
  Values plain;
  for (const Value index : indices) {
    if (index.dtype() != DType::kBool) {
      plain.push_back(index);
      continue;
    }
    if (index.rank() == 0) throw Unsupported("a 0-d mask is only supported as the one index");
    const Value coordinates = nonzero_coordinates(op, index);
    for (int64_t axis = 0; axis < index.rank(); ++axis) {
      require(std::ssize(plain) < x.rank() && may_equal(index.dim(axis), x.dim(std::ssize(plain))),
              "the mask {} does not fit {}", index.shape(), x.shape());
      plain.push_back(squeeze(slice(coordinates, 1, axis, 1), 1));
    }
  }
  return plain;
}

// When all that a mask picks gets the same value, the program need not stop to count.
Value put_under_mask(Value x, Value mask, Value value, bool accumulates) {
  require(may_equal(mask.shape(), Shape(x.shape().begin(), x.shape().begin() + mask.rank())),
          "the mask {} does not fit {}", mask.shape(), x.shape());
  while (mask.rank() < x.rank()) mask = unsqueeze(mask, -1);
  value = broadcast(value, x.shape());
  return where(mask, accumulates ? x + value : value, x);
}

Value index_put(const Call& op) {
  const Value x = op.input("x");
  const Values indices = op.list("indices");
  Value value = op.input("value");
  while (value.rank() > 0 && value.dim(0) == 1) value = squeeze(value, 0);
  if (indices.size() == 1 && indices[0].dtype() == DType::kBool && indices[0].rank() + value.rank() <= x.rank())
    return put_under_mask(x, indices[0], value, op.flag("accumulate"));
  return put(x, places_at(x, without_masks(op, x, indices)), value,
             op.flag("accumulate") ? std::optional(Reduction::kSum) : std::nullopt);
}

Reduction reduction_named(std::string_view name) {
  if (name == "add" || name == "mean") return Reduction::kSum;
  if (name == "mul" || name == "multiply") return Reduction::kProduct;
  require(name == "amax" || name == "amin", "'{}' is not a way to combine values", name);
  return name == "amax" ? Reduction::kMax : Reduction::kMin;
}

Value put_along_axis(const Call& op) {
  Value x = op.input("arr");
  const Value index = op.input("indices");
  const Places places = places_along(x, index, op.integer("axis"));
  Value updates = with_rank(op.input("values"), index.rank());
  for (int64_t axis = 0; axis < index.rank(); ++axis) {
    if (updates.dim(axis) != 1) updates = slice(updates, axis, 0, index.dim(axis));
  }
  const std::string_view how = op.text("reduce");
  if (how == "assign") return put(x, places, updates);
  const Reduction reduction = reduction_named(how);
  const bool includes_self = op.flag("include_self");
  if (!includes_self) {
    const Value neutral = reduction == Reduction::kSum       ? like(x, 0)
                          : reduction == Reduction::kProduct ? like(x, 1)
                                                             : updates;
    x = put(x, places, neutral);
  }
  x = put(x, places, updates, reduction);
  if (how != "mean") return x;
  const Value counts = put(broadcast(like(x, includes_self ? 1 : 0), x.shape()), places, like(x, 1), Reduction::kSum);
  const bool floors = is_integer(x.dtype()) && op.semantics() == ir::Semantics::kFrom31;
  return apply(floors ? Fn::kFloorDivide : Fn::kDivide, {x, apply(Fn::kMaximum, {counts, like(x, 1)})});
}

// Each edge takes a row of `x` to a row of the result. A row that gets none is 0.
Results send_u_recv(const Call& op) {
  const Value x = op.input("x");
  const auto nodes = [&](std::string_view name) {
    const Value index = op.input(name);
    require(is_integer(index.dtype()) && index.rank() >= 1 && may_equal(index.count(), index.dim(0)),
            "'{}' must be a vector of integers, not {}", name, index.type());
    return cast(reshape(index, {index.dim(0)}), DType::kInt64);
  };
  const Value messages = gather(x, nodes("src_index"), 0);
  const Value targets = nodes("dst_index");
  require(may_equal(messages.dim(0), targets.dim(0)), "{} sources need as many destinations, not {}", messages.dim(0),
          targets.dim(0));
  Shape shape = x.shape();
  if (const Dim rows = op.dim("out_size"); may_reach(rows, 1)) shape[0] = rows;
  const Value zeros = broadcast(like(x, 0), shape);
  const std::string_view kind = op.text("reduce_op");
  if (kind == "MAX" || kind == "MIN") {
    const Reduction reduction = kind == "MAX" ? Reduction::kMax : Reduction::kMin;
    return {scatter(scatter(zeros, targets, messages), targets, messages, reduction), {}};
  }
  require(kind == "SUM" || kind == "MEAN", "'{}' is not a reduction", kind);
  const Value sums = scatter(zeros, targets, messages, Reduction::kSum);
  if (kind == "SUM") return {sums, {}};
  const Value one = scalar(op.graph(), DType::kInt32, 1.0);
  const Value counts =
      scatter(broadcast(like(one, 0), {shape[0]}), targets, broadcast(one, targets.shape()), Reduction::kSum);
  return {sums / along(cast(apply(Fn::kMaximum, {counts, one}), x.dtype()), 0, x.rank()), counts};
}

constexpr Composite kOps[] = {
    {"set_value", set_listed_values},
    {"set_value_with_tensor", [](const Call& op) { return set_value(op, op.input("values")); }},
    {"scatter", scatter_op},
    {"scatter_nd_add", scatter_nd_add},
    {"index_add", index_add},
    {"index_put", index_put},
    {"put_along_axis", put_along_axis},
    {"send_u_recv", send_u_recv},
};

}  // namespace

Family scattering_ops() { return kOps; }

}  // namespace pirogue::core
