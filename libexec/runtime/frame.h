#pragma once

#include "libconvert/ops/call.h"
#include "libexec/runtime/datum.h"

namespace pirogue {

// The state of a running program.
struct Frame {
  // What the program worked out for an op that asked.
  struct Answer {
    core::Tensors tensors;
    bool is_pinned;  // the op is compiled for their contents, and not just their types
  };

  std::vector<Datum> values;    // by ir::Value::index
  std::vector<Answer> answers;  // for the next op, in the order of its questions
  absl::flat_hash_map<const ir::Op*, int64_t> draws;

  Datum& operator[](const ir::Value* value) { return values[value->index]; }
  const Datum& operator[](const ir::Value* value) const { return values[value->index]; }
};

}  // namespace pirogue
