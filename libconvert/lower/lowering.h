#pragma once

#include <vector>

#include "libconvert/ops/call.h"

namespace pirogue::core {

// Turns Paddle's ops into core ops, one at a time, and remembers what each value became.
class Lowering {
 public:
  Lowering(const ir::Program& program, Graph& graph, Evaluator evaluator = {})
      : program_(program), graph_(graph), evaluator_(std::move(evaluator)) {}

  // The op must be a known one, and its operands lowered.
  void lower(const ir::Op& op);

  Item& operator[](const ir::Value& value);

 private:
  const ir::Program& program_;
  Graph& graph_;
  Evaluator evaluator_;
  std::vector<Item> items_;
};

// A type for each input that is fed.
using InputTypes = std::vector<std::pair<const ir::Value*, TensorType>>;
// Placements that the user asked for. A negative dimension counts from the end, and nothing means replicated.
using Pins = absl::flat_hash_map<const ir::Value*, std::optional<int64_t>>;

// The program's outputs as core ops. Input i of the graph is entry i of `inputs`.
Values lower(const ir::Program& program, Graph& graph, const InputTypes& inputs, const Pins& pins, Evaluator evaluator);

}  // namespace pirogue::core
