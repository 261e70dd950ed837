// The core ops, which every Paddle op is lowered to. Each is pure and has one result. Each states its result's type
// and its factors, which are all that sharding needs to know of it; kernels belong to the back ends.
#pragma once

#include <span>
#include <string_view>
#include <tuple>
#include <variant>

#include "kernels/common/elementwise.h"
#include "kernels/common/image.h"
#include "kernels/common/recurrence.h"
#include "libconvert/base/placement.h"
#include "libconvert/base/tensor.h"

namespace pirogue::core {

struct Node;
class Value;
using Inputs = std::span<const Value>;

// Which dimensions of an op's operands and result run together, like the letters of an einsum. The op can be split
// along any one factor. Factor d is dimension d of the result; those from the result's rank on are reduced away, so
// splitting them leaves a partial result.
struct Factors {
  static constexpr int64_t kNone = -1;

  absl::InlinedVector<Ints, 3> operands;  // the factor of each dimension, or kNone
  Reduction reduction = Reduction::kSum;
};

// `fields()` lists what tells two ops of a kind apart. A member named `shape` is the result's shape, which partitioning
// replaces by the shard's.
#define PIROGUE_CORE_OP(op_name, ...)                           \
  static constexpr std::string_view kName = op_name;            \
  static constexpr std::string_view kFieldNames = #__VA_ARGS__; \
  auto fields() const { return std::tie(__VA_ARGS__); }         \
  TensorType type(Inputs inputs) const;                         \
  Factors factors(const Node& node, int64_t ranks) const

struct Input {
  int64_t index;
  TensorType declared;
  PIROGUE_CORE_OP("input", index, declared);
};

struct Parameter {
  std::string_view name;
  TensorType declared;
  PIROGUE_CORE_OP("parameter", name, declared);
};

struct Literal {
  Tensor value;
  PIROGUE_CORE_OP("literal", value);
};

// 0, 1, 2, ... as int64.
struct Iota {
  Dim count;
  PIROGUE_CORE_OP("iota", count);
};

// Operands have one rank, and dimensions of size 1 broadcast.
struct Elementwise {
  Fn fn;
  PIROGUE_CORE_OP("elementwise", fn);
};

struct Cast {
  DType to;
  PIROGUE_CORE_OP("cast", to);
};

// The same bytes, read as another type.
struct Bitcast {
  DType to;
  Shape shape;
  PIROGUE_CORE_OP("bitcast", to, shape);
};

struct Reshape {
  Shape shape;
  PIROGUE_CORE_OP("reshape", shape);
};

struct Transpose {
  Ints order;  // the operand's axis for each of the result's
  PIROGUE_CORE_OP("transpose", order);
};

// Stretches dimensions of size 1.
struct Broadcast {
  Shape shape;
  PIROGUE_CORE_OP("broadcast", shape);
};

struct Slice {
  Ints starts;
  Ints steps;
  Shape shape;
  PIROGUE_CORE_OP("slice", starts, steps, shape);
};

struct Concat {
  int64_t axis;
  PIROGUE_CORE_OP("concat", axis);
};

// Operands: a table, and int64 indices whose dimensions take the place of `axis`.
struct Gather {
  int64_t axis;
  PIROGUE_CORE_OP("gather", axis);
};

// Operands: a tensor, a vector of int64 indices along its first axis, and a row of updates for each. They are applied
// in order; each replaces its row, or if `combines`, is combined with it.
struct Scatter {
  bool combines;
  Reduction reduction;
  PIROGUE_CORE_OP("scatter", combines, reduction);
};

// The int64 places that put an axis in order. Equal entries keep theirs, and NaN counts as the largest.
struct ArgSort {
  int64_t axis;
  bool descending;
  PIROGUE_CORE_OP("arg_sort", axis, descending);
};

// Over `count` neighbouring axes, which keep a size of 1.
struct Reduce {
  Reduction reduction;
  int64_t axis;
  int64_t count;
  PIROGUE_CORE_OP("reduce", reduction, axis, count);
};

// The int64 place of the first largest or smallest entry. The axis keeps a size of 1.
struct ArgReduce {
  Reduction reduction;
  int64_t axis;
  PIROGUE_CORE_OP("arg_reduce", reduction, axis);
};

struct Scan {
  Reduction reduction;
  int64_t axis;
  PIROGUE_CORE_OP("scan", reduction, axis);
};

// [..., m, k] times [..., k, n], of one rank; the leading dimensions broadcast.
struct Matmul {
  PIROGUE_CORE_OP("matmul");
};

// Operands: a channels-last image, and weights as [filters, channels / groups, height, width].
struct Conv {
  Window y;
  Window x;
  int64_t groups;
  Dim height;
  Dim width;
  PIROGUE_CORE_OP("conv", y, x, groups, height, width);
};

struct Pool {
  Pooling pooling;
  bool adaptive;
  Window y;
  Window x;
  Dim height;
  Dim width;
  PIROGUE_CORE_OP("pool", pooling, adaptive, y, x, height, width);
};

struct Resize {
  Sampling sampling;
  float y_step;
  float x_step;
  Dim height;
  Dim width;
  PIROGUE_CORE_OP("resize", sampling, y_step, x_step, height, width);
};

struct Softmax {
  int64_t axis;
  PIROGUE_CORE_OP("softmax", axis);
};

// Along the last axis. Operands: the tensor, then a scale and a shift as long as that axis.
struct Normalize {
  double epsilon;
  PIROGUE_CORE_OP("normalize", epsilon);
};

// Operands: x as [rows, gates * hidden], W as [hidden, gates * hidden], v as [vectors, hidden], the first states as
// [sequences, states * hidden], and as int64 [sequences, 2] each sequence's first row and its number of steps. A step
// moves on by `stride` rows. The result is the state after each row, and 0 for a row of no sequence.
struct Recurrent {
  Recurrence recurrence;
  int64_t stride;
  PIROGUE_CORE_OP("recurrent", recurrence.cell, recurrence.gate, recurrence.candidate, recurrence.output,
                  recurrence.swaps_update, stride);
};

// The identity, with a placement that the user asked for.
struct Reshard {
  Placement placement;
  PIROGUE_CORE_OP("reshard", placement);
};

// Collectives appear in one rank's graph. Those with the same channel meet.
struct AllGather {
  int64_t channel;
  int64_t axis;
  int64_t whole;
  PIROGUE_CORE_OP("all_gather", channel, axis, whole);
};

struct AllReduce {
  int64_t channel;
  Reduction reduction;
  PIROGUE_CORE_OP("all_reduce", channel, reduction);
};

#undef PIROGUE_CORE_OP

using Op = std::variant<Input, Parameter, Literal, Iota, Elementwise, Cast, Bitcast, Reshape, Transpose, Broadcast,
                        Slice, Concat, Gather, Scatter, ArgSort, Reduce, ArgReduce, Scan, Matmul, Conv, Pool, Resize,
                        Softmax, Normalize, Recurrent, Reshard, AllGather, AllReduce>;

Ints inverse_order(const Ints& order);

// The sizes of a node of that kind, for its kernels.
ConvShape conv_shape(const Node& node);
PoolShape pool_shape(const Node& node);
ResizeShape resize_shape(const Node& node);

// The arithmetic that a node stands for, counting a multiply-add as two.
int64_t flops(const Node& node);

}  // namespace pirogue::core
