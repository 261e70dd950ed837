#include "libconvert/base/axes.h"
#include "libconvert/ops/layers/layers.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Value matmul_op(const Call& op) {
  const auto operand = [&](std::string_view name, std::string_view transposed) {
    const Value value = op.input(name);
    return op.flag(transposed) && value.rank() > 1 ? swap_axes(value, -1, -2) : value;
  };
  const Value x = operand("x", "transpose_x");
  return matmul(x, operand("y", "transpose_y"));
}

Value dot(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  require(may_equal(x.shape(), y.shape()), "the shapes {} and {} differ", x.shape(), y.shape());
  return squeeze(reduce(Reduction::kSum, x * y, {-1}), -1);
}

Value add_product(const Call& op) {
  return op.input("input") * op.real("beta") + matmul(op.input("x"), op.input("y")) * op.real("alpha");
}

Value cross(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  const auto is_three = [](Dim size) { return may_equal(size, 3); };
  constexpr int64_t kFirstThatFits = 9;
  int64_t axis = op.integer("axis");
  if (axis == kFirstThatFits) axis = std::ranges::find_if(x.shape(), is_three) - x.shape().begin();
  require(may_equal(x.shape(), y.shape()) && axis < x.rank() && is_three(x.dim(axis)),
          "{} and {} are not matching vectors of 3 entries", x.shape(), y.shape());
  const auto rolled = [&](Value vectors, int64_t by) {
    return concat({slice(vectors, axis, by, 3 - by), slice(vectors, axis, 0, by)}, axis);
  };
  return rolled(x, 1) * rolled(y, 2) - rolled(x, 2) * rolled(y, 1);
}

Value fc(const Call& op) {
  if (op.flag("padding_weights")) throw Unsupported("padded weights are not supported");
  return fully_connected(op, op.input("input"), op.integer("in_num_col_dims"), op.optional_input("bias"));
}

Value linear(const Call& op) {
  const Value weight = op.flag("transpose_weight") ? swap_axes(op.input("weight"), -1, -2) : op.input("weight");
  return with_bias(matmul(op.input("input"), weight), op.input("bias"));
}

// It starts from the narrower end, whose size every partial product then has.
Value multi_dot(const Call& op) {
  Values factors = op.list("x");
  require(factors.size() > 1, "there must be two factors or more, not {}", factors.size());
  for (size_t i = 0; i < factors.size(); ++i) {
    require(factors[i].rank() == 2 || (factors[i].rank() == 1 && (i == 0 || i + 1 == factors.size())),
            "factor {} is {}, which is not a matrix", i, factors[i].shape());
  }
  const auto outer = [](Value end, int64_t axis) { return end.rank() == 1 ? Dim(1) : end.dim(axis); };
  const bool from_left = may_reach(outer(factors.back(), 1), outer(factors.front(), 0));
  if (!from_left) std::ranges::reverse(factors);
  Value product = factors[0];
  for (const Value next : std::span(factors).subspan(1))
    product = from_left ? matmul(product, next) : matmul(next, product);
  return product;
}

Value kron(const Call& op) {
  const int64_t rank = std::max(op.input("x").rank(), op.input("y").rank());
  const Value x = with_rank(op.input("x"), rank);
  const Value y = with_rank(op.input("y"), rank);
  Shape blocks;
  Shape entries;
  Shape result;
  for (int64_t axis = 0; axis < rank; ++axis) {
    blocks.insert(blocks.end(), {x.dim(axis), 1});
    entries.insert(entries.end(), {1, y.dim(axis)});
    result.push_back(x.dim(axis) * y.dim(axis));
  }
  return reshape(reshape(x, blocks) * reshape(y, entries), result);
}

Value bilinear(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  const Value weight = op.input("weight");
  const auto [outputs, left, right] = weight.dims<3>();
  require(may_equal(x.shape(), {y.dim(0), left}) && may_equal(y.shape(), {x.dim(0), right}),
          "the weights {} do not fit {} and {}", weight.shape(), x.shape(), y.shape());
  const Value products = squeeze(reduce(Reduction::kSum, matmul(x, weight) * y, {2}), 2);
  return with_bias(swap_axes(products, 0, 1), op.optional_input("bias"));
}

// Divides by the largest singular value, as power iteration from `u` and `v` estimates it.
Value spectral_norm(const Call& op) {
  const Value weight = op.input("weight");
  const int64_t axis = checked_axis(op.integer("dim"), weight.rank());
  Ints order = axis_range(0, weight.rank());
  std::rotate(order.begin(), order.begin() + axis, order.begin() + axis + 1);
  const Value matrix = as_rows(transpose(weight, order), 1);
  Value u = as_rows(op.input("u"), 0);
  Value v = as_rows(op.input("v"), 0);
  require(may_equal(matrix.shape(), {u.count(), v.count()}), "vectors of {} and {} entries do not fit the matrix {}",
          u.count(), v.count(), matrix.shape());
  constexpr int64_t kMostSteps = 1000;
  const int64_t steps = op.integer("power_iters");
  require(steps >= 0 && steps <= kMostSteps, "'power_iters' must be from 0 to {}, not {}", kMostSteps, steps);
  const auto unit = [&](Value x) {
    return x / (apply(Fn::kSqrt, {reduce(Reduction::kSum, x * x, {0})}) + op.real("eps"));
  };
  for (int64_t step = 0; step < steps; ++step) {
    v = unit(matmul(u, matrix));
    u = unit(matmul(matrix, v));
  }
  return weight / matmul(u, matmul(matrix, v));
}

constexpr Composite kOps[] = {
    {"matmul", matmul_op},
    {"bmm", [](const Call& op) { return matmul(op.input("x"), op.input("y")); }},
    {"mv", [](const Call& op) { return matmul(op.input("x"), op.input("vec")); }},
    {"dot", dot},
    {"addmm", add_product},
    {"baddbmm", add_product},
    {"cross", cross},
    {"fc", fc},
    {"linear_v2", linear},
    {"multi_dot", multi_dot},
    {"kron", kron},
    {"bilinear", bilinear},
    {"spectral_norm", spectral_norm},
};

}  // namespace

Family product_ops() { return kOps; }

}  // namespace pirogue::core
