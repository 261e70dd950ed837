// What a composite sees of the Paddle op that it lowers.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "libconvert/core/build.h"
#include "libconvert/ir/program.h"

namespace pirogue::core {

// What a Paddle value has become: a tensor, a list of tensors, or nothing.
struct Item {
  Values values;
  bool is_list = false;

  Item() = default;
  Item(Value value) : values(value ? 1 : 0, value) {}  // NOLINT(google-explicit-constructor)
  static Item list(Values values) {
    Item item;
    item.values = std::move(values);
    item.is_list = true;
    return item;
  }
};

// In the order of the op's row.
using Results = absl::InlinedVector<Item, 1>;

// Computes a value on which sizes depend. Empty while there is no feed.
using Evaluator = std::function<Tensor(Value)>;

// Operands and attributes go by their names in schemas/ops/. The accessors for numbers take either kind.
class Call {
 public:
  Call(const ir::Op& op, std::span<const Item* const> operands, Graph& graph, ir::Semantics semantics,
       const Evaluator& evaluator)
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

 private:
  const Item* operand(std::string_view name) const;
  Shape known_elements(Value value) const;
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
  const Evaluator& evaluator_;
};

// A literal from a number or a list of numbers, with no rounding on the way.
Value attribute_tensor(Graph& graph, const ir::Attribute& attribute, const TensorType& type);

}  // namespace pirogue::core
