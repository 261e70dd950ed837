#pragma once

#include "libconvert/lower/lowering.h"

namespace pirogue {

// Works out the types of Paddle's ops by lowering them with unknown sizes, so there is no second set of shape rules.
class TypeInference {
 public:
  explicit TypeInference(const ir::Program& program) : lowering_(program, graph_) {}

  // Sets the types of the op's results. Where that is not possible the declared types stay, and if the op is at fault,
  // it gets a problem.
  void infer(ir::Op& op);

 private:
  bool lower(ir::Op& op);

  core::Graph graph_;
  core::Lowering lowering_;
  std::vector<bool> doubtful_;  // by value: its type rests on a declaration that was not checked
};

void infer_types(ir::Program& program);

}  // namespace pirogue
