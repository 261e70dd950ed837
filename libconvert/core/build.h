// The vocabulary that composites and passes are written in. These functions line up ranks, count negative axes from the
// end, and leave out ops that would do nothing.
#pragma once

#include <optional>

#include "libconvert/core/graph.h"

namespace pirogue::core {

Value literal(Graph& graph, Tensor value);
// A 0-d tensor, from double or int64_t.
template <typename Wide>
Value scalar(Graph& graph, DType dtype, Wide value) {
  return literal(graph, Tensor::of<Wide>({dtype, {}}, {&value, 1}));
}
// A single number with the dtype and rank of `x`.
Value like(Value x, double value);
// Stands for whatever a feed will make of it, while types are worked out.
Value unknown(Graph& graph, TensorType type);
// A vector of int64.
Value dims_tensor(Graph& graph, const Shape& dims);
Value iota(Graph& graph, Dim count);

// Whether `x` is a literal that holds just this number.
bool is_number(Value x, double number);

// With NumPy's broadcasting.
Value apply(Fn fn, Values operands);
inline Value operator+(Value a, Value b) { return apply(Fn::kAdd, {a, b}); }
inline Value operator-(Value a, Value b) { return apply(Fn::kSubtract, {a, b}); }
inline Value operator*(Value a, Value b) { return apply(Fn::kMultiply, {a, b}); }
inline Value operator/(Value a, Value b) { return apply(Fn::kDivide, {a, b}); }
inline Value operator+(Value a, double b) { return a + like(a, b); }
inline Value operator-(Value a, double b) { return a - like(a, b); }
inline Value operator*(Value a, double b) { return a * like(a, b); }
inline Value operator/(Value a, double b) { return a / like(a, b); }
inline Value operator/(double a, Value b) { return like(b, a) / b; }
inline Value less(Value a, Value b) { return apply(Fn::kLess, {a, b}); }
inline Value where(Value condition, Value yes, Value no) { return apply(Fn::kWhere, {condition, yes, no}); }
inline Value clip(Value x, double low, double high) { return apply(Fn::kClip, {x, like(x, low), like(x, high)}); }
Value cast(Value x, DType dtype);
// The same bytes, as a dtype of the same size.
Value bitcast(Value x, DType dtype);

Value reshape(Value x, Shape shape);
// Adds leading dimensions of size 1.
Value with_rank(Value x, int64_t rank);
Value unsqueeze(Value x, int64_t axis);
Value squeeze(Value x, int64_t axis);
// Makes a vector run along `axis` of a tensor of that rank.
Value along(Value vector, int64_t axis, int64_t rank);
Value transpose(Value x, Ints order);
Value swap_axes(Value x, int64_t first, int64_t second);
Value broadcast(Value x, const Shape& shape);

Value slice(Value x, int64_t axis, Dim start, Dim count, int64_t step = 1);
Value flip(Value x, int64_t axis);
Value concat(Values parts, int64_t axis);
// `filler` is a single element. A negative amount cuts elements off.
Value pad(Value x, int64_t axis, Dim before, Dim after, Value filler);
Value gather(Value table, Value indices, int64_t axis);
// Row i of `updates` goes to row indices[i] of `x`. Without a reduction, the last update of a row wins.
Value scatter(Value x, Value indices, Value updates, std::optional<Reduction> reduction = {});

// The axes keep a size of 1.
Value reduce(Reduction reduction, Value x, Ints axes);
Value mean(Value x, const Ints& axes);
// As numpy.matmul.
Value matmul(Value a, Value b);

// Adds one op to the graph of its first input.
inline Value make(Op op, const Values& inputs) { return inputs[0]->graph->add(std::move(op), inputs); }

}  // namespace pirogue::core
