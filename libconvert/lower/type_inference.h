#pragma once

#include <deque>

#include "libconvert/lower/lowering.h"

namespace pirogue {

// Works out the types of Paddle's ops by lowering them with unknown sizes, so there is no second set of shape rules.
class TypeInference {
 public:
  explicit TypeInference(const ir::Program& program) : program_(program) {}

  // Sets the types of the op's results, and of all in its regions. Where that is not possible the declared types stay,
  // and if the op is at fault, it gets a problem.
  void infer(ir::Op& op);
  // Widens the declared type of a loop's argument to cover a value that it will hold. True if that changed it.
  bool admit(ir::Value& argument, const ir::Value& held);
  // From here on, knows nothing of the value but its declared type.
  void take_declared(const ir::Value& value);

 private:
  struct State {
    core::Item item;
    bool is_doubtful = true;  // its type rests on a declaration that was not checked
  };

  State& state(const ir::Value& value);
  bool has_doubtful_operand(const ir::Op& op);
  bool lower(ir::Op& op);
  void infer_steering(ir::Op& op);
  void infer_loop(ir::Op& op);

  const ir::Program& program_;
  core::Graph graph_;
  std::deque<State> states_;  // by value
};

void infer_types(ir::Program& program);

}  // namespace pirogue
