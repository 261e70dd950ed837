// Reading the operands of the ops that the interpreter runs itself.
#pragma once

#include "libexec/runtime/context.h"
#include "libexec/runtime/frame.h"

namespace pirogue {

// Moves it out of the frame if this is its last use.
inline Datum take_operand(const Step& step, size_t index, Frame& frame) {
  Datum& datum = frame[step.op->operands[index]];
  return step.consumes[index] ? std::exchange(datum, {}) : datum;
}

// A condition or an index.
inline int64_t single_integer(const Datum& datum, Context& context) {
  require_set(datum);
  require(datum.entries.size() == 1 && datum.entries[0].held.is_set(), "a single tensor is needed");
  const Tensor& tensor = context.contents(datum.entries[0].held);
  require(tensor.count() == 1 && (tensor.dtype() == DType::kBool || is_integer(tensor.dtype())),
          "a single bool or integer is needed, not {}", tensor.type());
  int64_t number = 0;
  widen<int64_t>(tensor.dtype(), tensor.data(), 1, {&number, 1});
  return number;
}

}  // namespace pirogue
