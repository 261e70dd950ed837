// What a composite sees of the Paddle op that it lowers.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "libconvert/core/build.h"
#include "libconvert/ir/program.h"

namespace pirogue::core {

// Sequence offsets: an int64 vector for each level, the outermost first. The last one counts rows.
using Lod = std::vector<Value>;

// What a Paddle value has become: a tensor, a list of tensors, or nothing.
struct Item {
  Values values;
  bool is_list = false;
  // One for each value. If a composite leaves it empty, a result with as many rows as an operand that has offsets
  // shares those.
  std::vector<Lod> lods;

  Item() = default;
  Item(Value value) : values(value ? 1 : 0, value) {}  // NOLINT(google-explicit-constructor)
  Item(Value value, Lod lod) : values{value}, lods{std::move(lod)} {}
  static Item list(Values values) {
    Item item;
    item.values = std::move(values);
    item.is_list = true;
    return item;
  }
  Lod lod(size_t entry = 0) const { return entry < lods.size() ? lods[entry] : Lod(); }
};

// In the order of the op's row.
using Results = absl::InlinedVector<Item, 1>;

// Plain code for an op that decomposes badly. It gets aligned tensors, must not change them, and throws Error for bad
// ones. It outlives the Call, so it captures by value, and no Value.
using Tensors = std::vector<Tensor>;
using HostKernel = std::function<Tensors(const Tensors&)>;

// What lowering can ask of a running program. To answer, the program may run up to this op and then lower it again, so
// a composite must ask the same things in the same order each time.
class Evaluator {
 public:
  virtual ~Evaluator() = default;
  virtual Tensor contents(Value value) = 0;
  virtual Values on_host(Inputs inputs, HostKernel kernel) = 0;
  virtual Value random_key() = 0;
};

// Operands and attributes go by their names in schemas/ops/. The accessors for numbers take either kind.
class Call {
 public:
  Call(const ir::Op& op, std::span<const Item* const> operands, Graph& graph, ir::Semantics semantics,
       Evaluator* evaluator)
      : op_(op), operands_(operands), graph_(graph), semantics_(semantics), evaluator_(evaluator) {}

  Graph& graph() const { return graph_; }
  const ir::Op& op() const { return op_; }
  ir::Semantics semantics() const { return semantics_; }
  std::span<const Item* const> operands() const { return operands_; }

  Value input(std::string_view name) const;
  // Nothing if it is absent.
  Value optional_input(std::string_view name) const;
  // Empty if it is absent.
  Values list(std::string_view name) const;

  // Empty if the operand, or that entry of it, has no sequence offsets. While there is no feed, none has.
  Lod lod(std::string_view name, size_t entry = 0) const;
  // Their last level, which it must have.
  Value offsets(std::string_view name, size_t entry = 0) const;
  // Whether there is a feed. Before that, only the types of the results count.
  bool is_running() const { return evaluator_ != nullptr; }

  // A single number as a 0-d tensor, whose value need not be known.
  Value scalar(std::string_view name, DType dtype) const;
  // Integers, of which some may be unknown.
  Shape dims(std::string_view name) const;
  Ints ints(std::string_view name) const { return known_sizes(dims(name)); }
  Dim dim(std::string_view name) const;
  int64_t integer(std::string_view name) const { return dim(name).value(); }
  double real(std::string_view name) const { return attribute(name, &ir::Attribute::real); }
  std::vector<double> reals(std::string_view name) const;
  bool flag(std::string_view name) const { return attribute(name, &ir::Attribute::flag); }
  std::string_view text(std::string_view name) const { return attribute(name, &ir::Attribute::text); }
  std::optional<DType> optional_dtype(std::string_view name) const { return attribute(name, &ir::Attribute::dtype); }
  DType dtype(std::string_view name) const;

  // Whether `data_format` puts the channels last.
  bool channels_last() const;

  // The integers in a tensor, to be used as sizes. The rest of the program is compiled for just these, so this is not
  // for what changes from run to run without changing a shape.
  Shape sizes_in(Value value) const;
  // Runs a kernel between the compiled parts of the program. `types` are those of its results, in which sizes that
  // depend on the data are unknown; with a feed, the values that come back have the sizes that the kernel gave them.
  Values on_host(const Values& inputs, const std::vector<TensorType>& types, HostKernel kernel) const;
  // A 0-d int64 for Fn::kRandomBits, which differs from op to op and from draw to draw.
  Value random_key() const;

 private:
  const Item* operand(std::string_view name) const;
  Tensor evaluate(Value value) const;

  template <typename Result>
  Result attribute(std::string_view name, Result (ir::Attribute::*read)() const) const {
    const ir::Attribute& value = op_.attribute(name);
    try {
      return (value.*read)();
    } catch (Error& error) {
      error.locate(fmt::format("attribute '{}'", name));
      throw;
    }
  }

  const ir::Op& op_;
  std::span<const Item* const> operands_;
  Graph& graph_;
  ir::Semantics semantics_;
  Evaluator* evaluator_;  // null while only types are worked out
};

// A literal from a number or a list of numbers, with no rounding on the way.
Value attribute_tensor(Graph& graph, const ir::Attribute& attribute, const TensorType& type);

}  // namespace pirogue::core
