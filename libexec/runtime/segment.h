#pragma once

#include "libexec/runtime/executable.h"
#include "libexec/runtime/segment_lowering.h"
#include "libexec/runtime/trace.h"

namespace pirogue {

// A run of ops that is compiled as one, for the types of what it reads.
class Segment {
 public:
  // Covers as many of the steps as it can. It is noted in the trace, if there is one.
  Segment(std::span<const Step> steps, const Frame& frame, Context& context, Trace* trace);

  size_t size() const { return ports_.steps; }
  bool serves(const Frame& frame) const;
  // Chooses the kernels, and folds and packs the constants.
  void prepare();
  // Afterwards the frame holds the results, and the answer that the next op needs, if any.
  void run(Frame& frame);

 private:
  using Key = absl::InlinedVector<uint64_t, 128>;

  Key key_of(const Frame& frame) const;
  std::vector<Tensor> take_inputs(Frame& frame) const;
  void answer(Datum subject, Frame& frame);

  std::span<const Step> steps_;
  Context& context_;
  Ports ports_;
  Key key_;
  std::vector<const ir::Value*> dying_;             // of those that it reads
  std::shared_ptr<const Compilation> compilation_;  // until it is prepared
  std::optional<Executable> executable_;
  Trace::Segment* traced_ = nullptr;
};

}  // namespace pirogue
