#pragma once

#include "libexec/runtime/context.h"
#include "libexec/runtime/frame.h"

namespace pirogue {

// How a segment meets the frame.
struct Ports {
  // Where the graph's inputs come from, in order, after the answers that are not pinned: all the tensors of a value
  // that are no constants, or a random key for an op.
  struct Source {
    const ir::Value* value;
    const ir::Op* drawer;
  };
  // The tensors that are not constants are filled in from the graph's outputs.
  struct Result {
    const ir::Value* value;
    Datum datum;
    absl::InlinedVector<size_t, 1> outputs;
  };
  // What the op after the segment has to know.
  struct Question {
    Result subject;
    core::HostKernel kernel;  // empty if it wants the contents themselves
  };

  size_t steps = 0;  // how many it covers, which may be none
  std::vector<Source> sources;
  std::vector<Result> results;
  std::optional<Question> question;
};

// Lowers steps for what the frame holds now, up to the first that is not compiled or that asks something which only
// running can tell. Gives the graph's outputs.
core::Values lower_segment(std::span<const Step> steps, const Frame& frame, Context& context, core::Graph& graph,
                           Ports& ports);

}  // namespace pirogue
