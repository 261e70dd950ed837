#pragma once

#include <vector>

namespace pirogue {

// While one lives, Ctrl-C, a closed pipe and the like only make check() throw, so that destructors get to clean up.
// The signal takes its course when this is destroyed, or at once if it comes a second time.
class DeferredSignals {
 public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

  static void check();

 private:
  std::vector<int> deferred_;
};

}  // namespace pirogue
