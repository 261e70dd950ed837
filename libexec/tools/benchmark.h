#pragma once

#include <string>
#include <vector>

#include "libexec/runtime/session.h"

namespace pirogue {

struct Benchmark {
  struct TaskTime {
    std::string source;  // the user's op
    std::string kernel;
    std::string result;
    double ms;
    int64_t flops;
  };

  int64_t threads = 0;
  double first_ms = 0;            // with compiling, folding and packing
  double new_shape_ms = 0;        // compiling again, with the weights ready: the least that a further input shape costs
  std::vector<double> run_ms;     // in ascending order
  std::vector<TaskTime> profile;  // the slowest first
};

// Runs for about that long, and at least five times. Each run copies the inputs in and the outputs out.
Benchmark run_benchmark(Session& session, std::span<const LodTensor> inputs, double seconds, bool with_profile);

std::string benchmark_text(const Benchmark& benchmark);
std::string benchmark_json(const Benchmark& benchmark);

}  // namespace pirogue
