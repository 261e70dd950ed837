// Graphs of core ops. Nodes never change: a pass makes new ones in the same Graph, and keeps the old where it can.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <array>
#include <deque>
#include <vector>

#include "libconvert/core/ops.h"

namespace pirogue::ir {
struct Op;
}

namespace pirogue::core {

class Graph;

// A 128-bit hash of a node's op and, in turn, of its inputs. A constant has the same one in every graph of a model,
// which is how folded weights are found again for a new shape.
using Fingerprint = std::pair<uint64_t, uint64_t>;

// A node's result, or nothing.
class Value {
 public:
  Value() = default;
  explicit Value(const Node* node) : node_(node) {}

  explicit operator bool() const { return node_ != nullptr; }
  bool operator==(const Value&) const = default;
  const Node* operator->() const { return node_; }
  const Node& operator*() const { return *node_; }

  const TensorType& type() const;
  DType dtype() const { return type().dtype; }
  const Shape& shape() const { return type().shape; }
  int64_t rank() const { return type().rank(); }
  Dim dim(int64_t axis) const { return shape()[checked_axis(axis, rank())]; }
  Dim count() const { return element_count(shape()); }
  Ints sizes() const { return known_sizes(shape()); }

  template <size_t kRank>
  std::array<Dim, kRank> dims() const {
    require(rank() == kRank, "a tensor of {} dimensions is needed, not {}", kRank, type());
    std::array<Dim, kRank> result;
    std::ranges::copy(shape(), result.begin());
    return result;
  }

  // The op that makes this value, if it is of that kind.
  template <typename Kind>
  const Kind* as() const;
  bool is(Fn fn) const { return as<Elementwise>() != nullptr && as<Elementwise>()->fn == fn; }
  Value input(size_t index = 0) const;

 private:
  const Node* node_ = nullptr;
};

using Values = absl::InlinedVector<Value, 3>;

struct Node {
  Graph* graph;
  Op op;
  Values inputs;
  TensorType type;
  size_t id;  // counts the graph's nodes from 0
  Fingerprint fingerprint;
  bool is_constant;  // it depends on no input
  const ir::Op* source;
};

inline const TensorType& Value::type() const { return node_->type; }
inline Value Value::input(size_t index) const { return node_->inputs[index]; }

template <typename Kind>
const Kind* Value::as() const {
  return std::get_if<Kind>(&node_->op);
}

class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  // Gives the existing node if there is one just like it. Throws if the op does not take such inputs.
  Value add(Op op, Inputs inputs = {});
  // Brings a value of another graph here, with all that it is made from.
  Value adopt(Value foreign);

  size_t size() const { return size_; }

  // The Paddle op that new nodes are put down to.
  void set_source(const ir::Op* source) { source_ = source; }

 private:
  std::vector<std::vector<Node>> chunks_;  // never regrown, so that nodes stay where they are
  size_t size_ = 0;
  absl::flat_hash_map<Fingerprint, const Node*> by_fingerprint_;
  const ir::Op* source_ = nullptr;
};

enum class Constants : uint8_t {
  kWhole,
  kAsLeaves,  // what a constant is made from is left out
};

// Everything that `outputs` need, each value after its inputs.
std::vector<Value> in_order(Inputs outputs, Constants constants);

// Rebuilds a graph from its inputs on. `replace` gets each old value with the replacements of its inputs.
Values rewrite(Inputs outputs, Constants constants, absl::FunctionRef<Value(Value, Inputs)> replace);

// The same op on other inputs.
Value with_inputs(Value value, Inputs inputs);

}  // namespace pirogue::core
