#pragma once

#include "libexec/runtime/interpreter.h"

namespace pirogue {

// Runs a model, which must outlive it. Tensors are given for needed_inputs(), and must fit them.
class Session {
 public:
  Session(const Model& model, const RunOptions& options) : context_(model, options) {}

  NamedTensors run(std::span<const LodTensor> inputs) {
    if (!interpreter_) interpreter_.emplace(context_);
    return interpreter_->run(inputs);
  }

  // A first step that is compiled anew, apart from the session's own.
  Trace trace(std::span<const LodTensor> inputs, Trace::Extent extent) {
    Trace result{extent};
    Interpreter(context_, &result).run(inputs);
    return result;
  }

  Context& context() { return context_; }

 private:
  Context context_;
  std::optional<Interpreter> interpreter_;
};

}  // namespace pirogue
