#pragma once

#include <chrono>
#include <deque>

#include "libexec/runtime/compilation.h"

namespace pirogue {

// The segments that some runs went through, with every stage of each, for looking at.
struct Trace {
  // How far to go with the last segment. Those before it have to run, since it depends on them.
  enum class Extent : uint8_t { kCompile, kPrepare, kRun };

  struct Segment {
    std::shared_ptr<const Compilation> compilation;
    int64_t runs = 0;
    std::vector<std::string_view> methods;  // how each task is done, rank by rank
    std::vector<double> task_seconds;
    const ir::Op* host_op = nullptr;  // whose host kernel runs after it
    double host_seconds = 0;
  };

  Extent extent = Extent::kRun;
  std::deque<Segment> segments;  // in the order in which they were first needed
  double compile_seconds = 0;
};

// Adds the time until its end to a total, if there is one.
class Stopwatch {
 public:
  explicit Stopwatch(double* total) : total_(total), start_(total != nullptr ? Clock::now() : Clock::time_point()) {}
  ~Stopwatch() {
    if (total_ != nullptr) *total_ += std::chrono::duration<double>(Clock::now() - start_).count();
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

 private:
  using Clock = std::chrono::steady_clock;
  double* total_;
  Clock::time_point start_;
};

}  // namespace pirogue
