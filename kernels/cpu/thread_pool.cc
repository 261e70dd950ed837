#include "kernels/cpu/thread_pool.h"

#include <hwy/cache_control.h>
#include <sched.h>

#include <algorithm>
#include <utility>

namespace pirogue::cpu {
namespace {

// Handing work to another core and hearing back costs some hundreds of cycles, and moves the data between caches.
constexpr int64_t kLeastCyclesPerPiece = 4000;
constexpr int64_t kPiecesPerThread = 8;

thread_local bool inside_loop = false;

// Spins for about a millisecond, which bridges the gaps between ops. Yielding now and then lets the awaited thread
// run when there are more threads than free cores.
template <typename Condition>
bool spin_until(Condition holds) {
  for (int round = 1; round < 32768; ++round) {
    if (holds()) return true;
    hwy::Pause();
    if (round % 1024 == 0) std::this_thread::yield();
  }
  return false;
}

}  // namespace

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

ThreadPool::ThreadPool(int threads) : shares_(threads) {
  try {
    for (size_t thread = 1; thread < shares_.size(); ++thread) helpers_.emplace_back([this, thread] { serve(thread); });
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  stopping_ = true;
  epoch_ += 2;
  epoch_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

int64_t ThreadPool::threads() const { return inside_loop ? 1 : std::ssize(shares_); }

int64_t ThreadPool::pieces_for(int64_t cycles) const {
  if (threads() == 1) return 1;
  const int64_t pieces = std::clamp<int64_t>(cycles / kLeastCyclesPerPiece, 1, threads() * kPiecesPerThread);
  return pieces > threads() ? pieces - pieces % threads() : pieces;
}

void ThreadPool::for_each(int64_t count, absl::FunctionRef<void(int64_t)> task) {
  const int64_t sharers = threads();
  if (count <= 1 || sharers == 1) {
    for (int64_t index = 0; index < count; ++index) task(index);
    return;
  }
  for (int64_t thread = 0; thread < sharers; ++thread) {
    shares_[thread].next.store(count * thread / sharers, std::memory_order_relaxed);
    shares_[thread].end = count * (thread + 1) / sharers;
  }
  task_ = &task;
  ++epoch_;
  epoch_.notify_all();
  drain(0);
  // A helper that has not arrived by now is not waited for: it will find the loop closed.
  ++epoch_;
  while (!spin_until([this] { return working_ == 0; })) {
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::for_ranges(int64_t count, int64_t cycles_each, absl::FunctionRef<void(int64_t, int64_t)> range) {
  const int64_t pieces = std::min(count, pieces_for(count * cycles_each));
  for_each(pieces, [&](int64_t piece) { range(count * piece / pieces, count * (piece + 1) / pieces); });
}

void ThreadPool::serve(size_t thread) {
  for (uint32_t seen = 0; !stopping_;) {
    if (!spin_until([&] { return epoch_ != seen; })) epoch_.wait(seen);
    seen = epoch_;
    if (seen % 2 == 0) continue;
    ++working_;
    if (epoch_ == seen) drain(thread);
    --working_;
  }
}

void ThreadPool::drain(size_t thread) {
  inside_loop = true;
  try {
    for (size_t offset = 0; offset < shares_.size(); ++offset) {
      Share& share = shares_[(thread + offset) % shares_.size()];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const int64_t index = share.next.fetch_add(1, std::memory_order_relaxed);
        if (index < share.end) (*task_)(index);
      }
    }
  } catch (...) {
    const std::lock_guard lock(failure_mutex_);
    failure_ = std::current_exception();
  }
  inside_loop = false;
}

}  // namespace pirogue::cpu
