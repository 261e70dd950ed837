#include "libconvert/base/deferred_signals.h"

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace pirogue {
namespace {

std::atomic<int> pending{0};

void note(int signal) {
  if (pending.exchange(signal) == 0 || signal == SIGPIPE) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

DeferredSignals::DeferredSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    const auto before = std::signal(signal, note);
    if (before == SIG_DFL) {
      deferred_.push_back(signal);
    } else {
      std::signal(signal, before);
    }
  }
}

DeferredSignals::~DeferredSignals() {
  for (const int signal : deferred_) std::signal(signal, SIG_DFL);
  if (pending != 0) std::raise(pending);
}

void DeferredSignals::check() {
  if (pending != 0) throw std::runtime_error("interrupted");
}

}  // namespace pirogue
