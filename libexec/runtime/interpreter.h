#pragma once

#include <absl/container/node_hash_map.h>

#include <list>

#include "libexec/runtime/segment.h"

namespace pirogue {

// Walks a program: it runs the ops that steer it, and between them segments, which it compiles as they are needed.
// Parameters that the program updates carry over from run to run.
class Interpreter {
 public:
  // What it compiles and runs is noted in the trace, if there is one.
  explicit Interpreter(Context& context, Trace* trace = nullptr);

  // Takes a tensor for each of Context::inputs, which must fit it. The offsets of an output y follow it as y.lod0, ...
  NamedTensors run(std::span<const LodTensor> inputs);

 private:
  using Data = absl::InlinedVector<Datum, 4>;

  // Gives what the routine yields.
  Data run(const Routine& routine);
  // Null if a trace wants no more.
  Segment* segment_for(std::span<const Step> steps, bool is_body);
  void steer(const Step& step);
  void run_loop(const Step& step);
  void fetch(const Step& step);
  bool holds(const Datum& condition, const Step& step);

  Context& context_;
  Trace* trace_;
  Frame frame_;
  absl::node_hash_map<const Step*, std::list<Segment>> segments_;  // by first step; the most recently used first
  std::vector<const ir::Value*> states_;                           // the updated parameters that are also read
  std::map<std::string, Datum, std::less<>> updates_;
  NamedTensors outputs_;
};

}  // namespace pirogue
