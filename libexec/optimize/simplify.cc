#include "libexec/optimize/simplify.h"

#include "libconvert/base/axes.h"
#include "libconvert/core/build.h"

namespace pirogue {
namespace {

using namespace core;  // NOLINT(google-build-using-namespace): this file is all about them

Ints permuted(const Ints& values, const Ints& order) {
  Ints result;
  for (const int64_t axis : order) result.push_back(values[axis]);
  return result;
}

Value merged_transpose(Value x, const Ints& order) {
  if (const auto* inner = x.as<Transpose>()) return merged_transpose(x.input(), permuted(inner->order, order));
  if (x->is_constant && x.count() == 1) return x;
  return transpose(x, order);
}

bool is_transposed_by(Value x, const Ints& order) {
  return x.as<Transpose>() != nullptr && x.as<Transpose>()->order == order;
}

// The transpose to move below an op, if that leaves no more data to be transposed than before. An image is kept
// channels-last in any case, since the next convolution will want it so.
const Ints* sinking_order(Inputs inputs, int64_t size_that_counts) {
  const auto counts = [&](Value x) { return !x->is_constant && x.count().value() >= size_that_counts; };
  const auto leader = std::ranges::find_if(inputs, [&](Value x) { return counts(x) && x.as<Transpose>() != nullptr; });
  if (leader == inputs.end()) return nullptr;
  const Ints& order = leader->as<Transpose>()->order;
  const bool all_agree = std::ranges::all_of(inputs, [&](Value x) { return !counts(x) || is_transposed_by(x, order); });
  return all_agree || order == Ints{0, 3, 1, 2} ? &order : nullptr;
}

Values untransposed(Inputs inputs, const Ints& order) {
  Values result;
  for (const Value input : inputs) result.push_back(merged_transpose(input, inverse_order(order)));
  return result;
}

Value without_idle_arithmetic(Fn fn, Inputs in) {
  const auto keeps = [&](size_t side, double neutral) { return is_number(in[1 - side], neutral); };
  if (fn == Fn::kIdentity) return in[0];
  if ((fn == Fn::kAdd || fn == Fn::kSubtract) && keeps(0, 0)) return in[0];
  if ((fn == Fn::kMultiply || fn == Fn::kDivide) && keeps(0, 1)) return in[0];
  if ((fn == Fn::kAdd && keeps(1, 0)) || (fn == Fn::kMultiply && keeps(1, 1))) return in[1];
  return {};
}

// Older exports spell these activations out.
Value spelled_activation(Fn fn, Inputs in) {
  for (size_t side = 0; fn == Fn::kMultiply && side < 2; ++side) {
    if (in[1 - side].is(Fn::kSigmoid) && in[1 - side].input() == in[side]) return apply(Fn::kSwish, {in[side]});
  }
  return {};
}

Value elementwise(Fn fn, Inputs inputs);

// f(reshape(x), c) is reshape(f(x, c')) if each constant runs along the last axis and repeats evenly along that of x.
// That brings a bias or an activation next to the matmul or convolution that makes x.
Value below_reshape(Fn fn, Inputs inputs) {
  const auto varying = std::ranges::find_if(inputs, [](Value x) { return !x->is_constant; });
  if (varying->as<Reshape>() == nullptr || varying->rank() == 0 || varying->input().rank() == 0) return {};
  const Value source = varying->input();
  const int64_t length = source.dim(-1).value();
  Values operands;
  for (const Value input : inputs) {
    const int64_t count = input.count().value();
    if (input == *varying) {
      operands.push_back(source);
    } else if (input->is_constant && count == 1) {
      operands.push_back(reshape(input, Shape(source.rank(), 1)));
    } else if (input->is_constant && count > 0 && input.dim(-1) == count && varying->dim(-1) == count &&
               length % count == 0) {
      operands.push_back(along(broadcast(reshape(input, {count}), {length / count, count}), -1, source.rank()));
    } else {
      return {};
    }
  }
  return reshape(elementwise(fn, operands), varying->shape());
}

Value elementwise(Fn fn, Inputs inputs) {
  if (const Value same = without_idle_arithmetic(fn, inputs)) return same;
  int64_t largest = 0;
  for (const Value input : inputs) largest = std::max(largest, input.count().value());
  if (const Ints* order = sinking_order(inputs, largest)) {
    return merged_transpose(elementwise(fn, untransposed(inputs, *order)), *order);
  }
  if (const Value activation = spelled_activation(fn, inputs)) return activation;
  const bool varies = !std::ranges::all_of(inputs, [](Value x) { return x->is_constant; });
  if (const Value moved = varies ? below_reshape(fn, inputs) : Value()) return moved;
  return make(Elementwise{fn}, {inputs.begin(), inputs.end()});
}

// The op on the transpose's own operand, for the ops that only need their axes renamed. Otherwise nothing.
Value before_transpose(Value value, Value x, const Ints& order) {
  if (value.as<Cast>() != nullptr) return cast(x, value.dtype());
  if (const auto* op = value.as<Slice>()) {
    const Ints inverse = inverse_order(order);
    return make(
        Slice{permuted(op->starts, inverse), permuted(op->steps, inverse), shape_of(permuted(value.sizes(), inverse))},
        {x});
  }
  if (const auto* op = value.as<Reduce>()) {
    return reduce(op->reduction, x, {order.begin() + op->axis, order.begin() + op->axis + op->count});
  }
  if (const auto* op = value.as<ArgReduce>()) return make(ArgReduce{op->reduction, order[op->axis]}, {x});
  if (const auto* op = value.as<Reshard>()) {
    return make(Reshard{op->placement.is_sharded() ? Placement{order[op->placement.dim]} : op->placement}, {x});
  }
  // A few classes per pixel fill no vector; they are better done plane by plane.
  constexpr int64_t kLeastSoftmaxLength = 16;
  if (const auto* op = value.as<Softmax>(); op != nullptr && value.dim(op->axis).value() >= kLeastSoftmaxLength) {
    const bool stays_or_becomes_last = op->axis != value.rank() - 1 || order[op->axis] == op->axis;
    if (stays_or_becomes_last) return make(Softmax{order[op->axis]}, {x});
  }
  return {};
}

// A reshape of only the leading axes, such as from frames to clips, can go before a transpose that leaves those alone.
Value reshaped(Value x, const Shape& shape) {
  const auto* transposed = x.as<Transpose>();
  if (transposed == nullptr) return reshape(x, shape);
  const Ints& order = transposed->order;
  const int64_t kept = std::ranges::mismatch(order, axis_range(0, x.rank())).in1 - order.begin();
  const int64_t leading = std::ssize(shape) - (x.rank() - kept);
  if (leading < 0 || !std::equal(shape.begin() + leading, shape.end(), x.shape().begin() + kept))
    return reshape(x, shape);
  Shape before = shape;
  std::copy(x.input().shape().begin() + kept, x.input().shape().end(), before.begin() + leading);
  Ints moved = axis_range(0, leading);
  for (int64_t axis = kept; axis < x.rank(); ++axis) moved.push_back(order[axis] - kept + leading);
  return merged_transpose(reshape(x.input(), before), moved);
}

Value simplified(Value value, Inputs inputs) {
  if (const auto* op = value.as<Elementwise>()) return elementwise(op->fn, inputs);
  if (const auto* op = value.as<Transpose>()) return merged_transpose(inputs[0], op->order);
  if (const auto* op = value.as<Reshape>()) return reshaped(inputs[0], op->shape);
  if (const auto* op = value.as<Concat>()) {
    const Ints* order = sinking_order(inputs, 0);
    if (order != nullptr) return merged_transpose(concat(untransposed(inputs, *order), (*order)[op->axis]), *order);
  }
  if (const auto* transposed = inputs.size() == 1 ? inputs[0].as<Transpose>() : nullptr) {
    const Value moved = before_transpose(value, inputs[0].input(), transposed->order);
    if (moved) return merged_transpose(moved, transposed->order);
  }
  return with_inputs(value, inputs);
}

}  // namespace

Values simplify(Inputs outputs) { return rewrite(outputs, Constants::kAsLeaves, simplified); }

}  // namespace pirogue
