#include "libconvert/core/ops.h"

#include "libconvert/base/axes.h"
#include "libconvert/core/graph.h"

namespace pirogue::core {
namespace {

constexpr int64_t kNone = Factors::kNone;

// Factor d for dimension d, but for `count` dimensions from `first` on.
Ints all_but(int64_t rank, int64_t first = 0, int64_t count = 0) {
  Ints factors = axis_range(0, rank);
  std::fill_n(factors.begin() + first, count, kNone);
  return factors;
}

// The factors of an operand that broadcasts to the result.
Ints unless_broadcast(Value operand, const Node& node) {
  Ints factors = all_but(operand.rank());
  for (size_t axis = 0; axis < factors.size(); ++axis) {
    if (operand.shape()[axis] != node.type.shape[axis]) factors[axis] = kNone;
  }
  return factors;
}

// Broadcasts the first `count` dimensions of `shape` with those of `other`.
bool broadcast_into(Shape& shape, const Shape& other, size_t count) {
  for (size_t axis = 0; axis < count; ++axis) {
    if (other[axis] == 1) continue;
    if (shape[axis] != 1 && !may_equal(shape[axis], other[axis])) return false;
    if (shape[axis] == 1 || !shape[axis].known()) shape[axis] = other[axis];
  }
  return true;
}

TensorType float_type(Value x) {
  require_real(x.dtype());
  require(is_float(x.dtype()), "floats are needed, not {}", x.type());
  return x.type();
}

void require_same_dtype(Value a, Value b) {
  require(a.dtype() == b.dtype(), "the operands {} and {} differ in dtype", a.type(), b.type());
}

TensorType image_type(Value image, Dim height, Dim width, Dim channels) {
  const auto [n, h, w, c] = image.dims<4>();
  require(may_reach(height, 1) && may_reach(width, 1) && h != 0 && w != 0,
          "an image of {} x {} is too small: the result would be {} x {}", h, w, max(height, 0), max(width, 0));
  return {float_type(image).dtype, {n, height, width, channels}};
}

ImageSizes image_sizes(const Shape& shape) {
  return {shape[0].value(), shape[1].value(), shape[2].value(), shape[3].value()};
}

}  // namespace

TensorType Input::type(Inputs) const { return declared; }
Factors Input::factors(const Node&, int64_t) const { return {}; }

TensorType Parameter::type(Inputs) const { return declared; }
Factors Parameter::factors(const Node&, int64_t) const { return {}; }

TensorType Literal::type(Inputs) const { return value.type(); }
Factors Literal::factors(const Node&, int64_t) const { return {}; }

TensorType Iota::type(Inputs) const { return {DType::kInt64, {count}}; }
Factors Iota::factors(const Node&, int64_t) const { return {}; }

TensorType Elementwise::type(Inputs inputs) const {
  const Domain domain = info(fn).domain;
  TensorType result = domain == Domain::kFloat ? float_type(inputs.back()) : inputs.back().type();
  require_real(inputs.back().dtype());
  for (size_t i = 0; i + 1 < inputs.size(); ++i) {
    if (domain != Domain::kSelect || i > 0) require_same_dtype(inputs[i], inputs.back());
    require(inputs[i].rank() == result.rank() && broadcast_into(result.shape, inputs[i].shape(), result.rank()),
            "the shapes {} and {} do not broadcast", inputs[i].shape(), inputs.back().shape());
  }
  if (domain == Domain::kPredicate) result.dtype = DType::kBool;
  return result;
}
Factors Elementwise::factors(const Node& node, int64_t) const {
  Factors result;
  for (const Value input : node.inputs) result.operands.push_back(unless_broadcast(input, node));
  return result;
}

TensorType Cast::type(Inputs inputs) const {
  require_real(inputs[0].dtype());
  require_real(to);
  return {to, inputs[0].shape()};
}
Factors Cast::factors(const Node& node, int64_t) const { return {{all_but(node.type.rank())}}; }

TensorType Bitcast::type(Inputs inputs) const {
  require(may_equal(inputs[0].count() * size_of(inputs[0].dtype()), element_count(shape) * size_of(to)),
          "cannot read {} as {}", inputs[0].type(), TensorType{to, shape});
  return {to, shape};
}

Factors Bitcast::factors(const Node& node, int64_t) const {
  const Shape& from = node.inputs[0].shape();
  const int64_t alike = std::ranges::mismatch(from, shape).in1 - from.begin();
  return {{all_but(std::ssize(from), alike, std::ssize(from) - alike)}};
}

TensorType Reshape::type(Inputs inputs) const {
  require(may_equal(inputs[0].count(), element_count(shape)), "cannot reshape {} to {}", inputs[0].shape(), shape);
  return {inputs[0].dtype(), shape};
}
// Two dimensions run together if as much lies before each, and the shards of both cut the elements at the same places.
Factors Reshape::factors(const Node& node, int64_t ranks) const {
  const Ints from = node.inputs[0].sizes();
  const Ints to = known_sizes(shape);
  const auto cut = [&](const Ints& sizes, size_t axis) {
    const AroundAxis around = AroundAxis::of(sizes, static_cast<int64_t>(axis));
    return std::pair(around.outer, ceil_div(around.length, ranks) * around.inner);
  };
  Ints factors(from.size(), kNone);
  size_t next = 0;
  for (size_t axis = 0; axis < from.size() && product(from) > 0; ++axis) {
    size_t match = next;
    while (match < to.size() && cut(to, match) != cut(from, axis)) ++match;
    if (match == to.size()) continue;
    factors[axis] = static_cast<int64_t>(match);
    next = match + 1;
  }
  return {{factors}};
}

TensorType Transpose::type(Inputs inputs) const {
  require(std::ranges::is_permutation(order, all_but(inputs[0].rank())), "{} is not an order of the axes of {}", order,
          inputs[0].shape());
  TensorType result{inputs[0].dtype(), {}};
  for (const int64_t axis : order) result.shape.push_back(inputs[0].shape()[axis]);
  return result;
}
Factors Transpose::factors(const Node&, int64_t) const { return {{inverse_order(order)}}; }

TensorType Broadcast::type(Inputs inputs) const {
  require(
      std::ranges::equal(inputs[0].shape(), shape, [](Dim from, Dim to) { return from == 1 || may_equal(from, to); }),
      "cannot broadcast {} to {}", inputs[0].shape(), shape);
  return {inputs[0].dtype(), shape};
}
Factors Broadcast::factors(const Node& node, int64_t) const { return {{unless_broadcast(node.inputs[0], node)}}; }

TensorType Slice::type(Inputs inputs) const {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0) continue;
    const Dim last = (shape[axis] - 1) * steps[axis] + starts[axis];
    const Dim size = inputs[0].shape()[axis];
    require(!size.known() || (may_reach(min(last, starts[axis]), 0) && may_reach(size - 1, max(last, starts[axis]))),
            "elements {} to {} are outside axis {} of {}", starts[axis], last, axis, inputs[0].shape());
  }
  return {inputs[0].dtype(), shape};
}
Factors Slice::factors(const Node& node, int64_t) const {
  Ints factors = unless_broadcast(node.inputs[0], node);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (steps[axis] != 1) factors[axis] = kNone;
  }
  return {{factors}};
}

TensorType Concat::type(Inputs inputs) const {
  TensorType result = inputs[0].type();
  for (const Value input : inputs.subspan(1)) {
    require_same_dtype(inputs[0], input);
    bool fits = input.rank() == result.rank();
    for (int64_t d = 0; fits && d < result.rank(); ++d) {
      Dim& size = result.shape[d];
      fits = d == axis || may_equal(size, input.dim(d));
      size = d == axis ? size + input.dim(d) : size.known() ? size : input.dim(d);
    }
    require(fits, "cannot join {} and {} along axis {}", inputs[0].shape(), input.shape(), axis);
  }
  return result;
}
Factors Concat::factors(const Node& node, int64_t) const {
  return {absl::InlinedVector<Ints, 3>(node.inputs.size(), all_but(node.type.rank(), axis, 1))};
}

TensorType Gather::type(Inputs inputs) const {
  TensorType result = inputs[0].type();
  result.shape.insert(result.shape.erase(result.shape.begin() + axis), inputs[1].shape().begin(),
                      inputs[1].shape().end());
  return result;
}
Factors Gather::factors(const Node& node, int64_t) const {
  Ints table = all_but(node.inputs[0].rank(), axis, 1);
  Ints indices = all_but(node.inputs[1].rank());
  for (size_t d = axis + 1; d < table.size(); ++d) table[d] += std::ssize(indices) - 1;
  for (int64_t& factor : indices) factor += axis;
  return {{table, indices}};
}

TensorType Scatter::type(Inputs inputs) const {
  if (combines) require_real(inputs[0].dtype());
  require_same_dtype(inputs[0], inputs[2]);
  Shape rows = inputs[0].shape();
  rows.at(0) = inputs[1].dims<1>()[0];
  require(may_equal(rows, inputs[2].shape()), "the updates must have the shape {}, not {}", rows, inputs[2].shape());
  return inputs[0].type();
}
Factors Scatter::factors(const Node& node, int64_t) const {
  const Ints rows = all_but(node.type.rank(), 0, 1);
  return {{rows, {kNone}, rows}};
}

TensorType ArgSort::type(Inputs inputs) const {
  require_real(inputs[0].dtype());
  return {DType::kInt64, inputs[0].shape()};
}
Factors ArgSort::factors(const Node& node, int64_t) const { return {{all_but(node.type.rank(), axis, 1)}}; }

TensorType Reduce::type(Inputs inputs) const {
  require_real(inputs[0].dtype());
  TensorType result = inputs[0].type();
  std::fill_n(result.shape.begin() + axis, count, 1);
  return result;
}
Factors Reduce::factors(const Node& node, int64_t) const {
  Ints factors = all_but(node.type.rank());
  for (int64_t d = axis; d < axis + count; ++d) factors[d] += node.type.rank();
  return {{factors}, reduction};
}

TensorType ArgReduce::type(Inputs inputs) const {
  require(inputs[0].dim(axis) != 0, "axis {} of {} is empty", axis, inputs[0].shape());
  return {DType::kInt64, Reduce{reduction, axis, 1}.type(inputs).shape};
}
Factors ArgReduce::factors(const Node& node, int64_t) const { return {{all_but(node.type.rank(), axis, 1)}}; }

TensorType Scan::type(Inputs inputs) const {
  require_real(inputs[0].dtype());
  return inputs[0].type();
}
Factors Scan::factors(const Node& node, int64_t) const { return {{all_but(node.type.rank(), axis, 1)}}; }

TensorType Matmul::type(Inputs inputs) const {
  const Value a = inputs[0];
  const Value b = inputs[1];
  require_real(a.dtype());
  require_same_dtype(a, b);
  TensorType result = a.type();
  require(may_equal(a.dim(-1), b.dim(-2)) && broadcast_into(result.shape, b.shape(), a.rank() - 2),
          "cannot multiply {} by {}", a.shape(), b.shape());
  result.shape.back() = b.dim(-1);
  return result;
}
Factors Matmul::factors(const Node& node, int64_t) const {
  const int64_t rank = node.type.rank();
  Ints a = unless_broadcast(node.inputs[0], node);
  Ints b = unless_broadcast(node.inputs[1], node);
  a[rank - 1] = b[rank - 2] = rank;
  return {{a, b}};
}

TensorType Conv::type(Inputs inputs) const {
  const auto [filters, channels, kernel_height, kernel_width] = inputs[1].dims<4>();
  require_same_dtype(inputs[0], inputs[1]);
  require(
      groups > 0 && may_equal(channels * groups, inputs[0].dim(-1)) && may_equal(filters / groups * groups, filters),
      "filters of shape {} in {} groups do not fit an image of {} channels", inputs[1].shape(), groups,
      inputs[0].dim(-1));
  return image_type(inputs[0], height, width, filters);
}
Factors Conv::factors(const Node&, int64_t) const {
  if (groups > 1) return {{{0, kNone, kNone, kNone}, Ints(4, kNone)}};
  return {{{0, kNone, kNone, 4}, {3, 4, kNone, kNone}}};
}

TensorType Pool::type(Inputs inputs) const { return image_type(inputs[0], height, width, inputs[0].dim(-1)); }
Factors Pool::factors(const Node&, int64_t) const { return {{all_but(4, 1, 2)}}; }

TensorType Resize::type(Inputs inputs) const { return image_type(inputs[0], height, width, inputs[0].dim(-1)); }
Factors Resize::factors(const Node&, int64_t) const { return {{all_but(4, 1, 2)}}; }

TensorType Softmax::type(Inputs inputs) const { return float_type(inputs[0]); }
Factors Softmax::factors(const Node& node, int64_t) const { return {{all_but(node.type.rank(), axis, 1)}}; }

TensorType Normalize::type(Inputs inputs) const {
  for (const Value row : inputs.subspan(1)) {
    require_same_dtype(inputs[0], row);
    require(may_equal(row.shape(), {inputs[0].dim(-1)}), "{} values cannot scale rows of {}", row.count(),
            inputs[0].dim(-1));
  }
  return float_type(inputs[0]);
}
Factors Normalize::factors(const Node& node, int64_t) const {
  return {{all_but(node.type.rank(), node.type.rank() - 1, 1), {kNone}, {kNone}}};
}

TensorType Recurrent::type(Inputs inputs) const {
  const auto [rows, width] = inputs[0].dims<2>();
  const Dim hidden = inputs[1].dims<2>()[0];
  const Cell cell = recurrence.cell;
  for (const Value input : inputs.subspan(1, 3)) require_same_dtype(inputs[0], input);
  require(may_equal(width, hidden * gate_count(cell)) && may_equal(width, inputs[1].dim(1)) &&
              may_equal(inputs[2].shape(), {vector_count(cell), hidden}),
          "the input {} and the weights {} do not fit a cell of the kind '{}'", inputs[0].shape(), inputs[1].shape(),
          cell);
  require(may_equal(inputs[3].shape(), {inputs[4].dim(0), hidden * state_count(cell)}),
          "the first states {} do not fit {} sequences with a hidden size of {}", inputs[3].shape(), inputs[4].dim(0),
          hidden);
  return {float_type(inputs[0]).dtype, {rows, hidden * state_count(cell)}};
}

Factors Recurrent::factors(const Node&, int64_t) const { return {absl::InlinedVector<Ints, 3>(5, Ints(2, kNone))}; }

TensorType Reshard::type(Inputs inputs) const { return inputs[0].type(); }
Factors Reshard::factors(const Node& node, int64_t) const { return {{all_but(node.type.rank())}}; }

TensorType AllGather::type(Inputs inputs) const {
  TensorType result = inputs[0].type();
  result.shape[axis] = whole;
  return result;
}
Factors AllGather::factors(const Node&, int64_t) const { return {}; }

TensorType AllReduce::type(Inputs inputs) const { return inputs[0].type(); }
Factors AllReduce::factors(const Node&, int64_t) const { return {}; }

Ints inverse_order(const Ints& order) {
  Ints inverse(order.size());
  for (size_t axis = 0; axis < order.size(); ++axis) inverse[order[axis]] = static_cast<int64_t>(axis);
  return inverse;
}

ConvShape conv_shape(const Node& node) {
  const auto& op = std::get<Conv>(node.op);
  return {image_sizes(node.inputs[0].shape()), image_sizes(node.type.shape), op.y, op.x, op.groups};
}

PoolShape pool_shape(const Node& node) {
  const auto& op = std::get<Pool>(node.op);
  return {image_sizes(node.inputs[0].shape()), image_sizes(node.type.shape), op.y, op.x, op.pooling, op.adaptive};
}

ResizeShape resize_shape(const Node& node) {
  const auto& op = std::get<Resize>(node.op);
  return {image_sizes(node.inputs[0].shape()), image_sizes(node.type.shape), op.sampling, op.y_step, op.x_step};
}

int64_t flops(const Node& node) {
  const Value value(&node);
  const int64_t results = value.count().value();
  if (value.as<Matmul>() != nullptr) return 2 * results * value.input().dim(-1).value();
  if (value.as<Conv>() != nullptr)
    return 2 * results * element_count(std::span(value.input(1).shape()).subspan(1)).value();
  if (value.as<Recurrent>() != nullptr) return 2 * (value.dim(0) * value.input(1).count()).value();
  if (value.as<Elementwise>() != nullptr) return results;
  if (const auto* resize = value.as<Resize>()) return resize->sampling >= Sampling::kLinear ? 6 * results : 0;
  if (value.as<Softmax>() != nullptr || value.as<Normalize>() != nullptr) return 5 * results;
  if (const auto* pool = value.as<Pool>(); pool != nullptr && !pool->adaptive)
    return results * pool->y.kernel * pool->x.kernel;
  const bool visits_input = value.as<Pool>() != nullptr || value.as<Reduce>() != nullptr ||
                            value.as<ArgReduce>() != nullptr || value.as<Scan>() != nullptr;
  return visits_input ? value.input().count().value() : 0;
}

}  // namespace pirogue::core
