#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "kernels/common/memory.h"

namespace pirogue::cpu {

// The number of cores that this process may use.
int available_cores();

// Runs loops on the calling thread and its helpers. Each thread starts on its own consecutive share, so that it meets
// the data it wrote in the last loop, and then helps the others. A loop inside a loop runs on the thread that meets it.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // The threads that a loop started here and now would get.
  int64_t threads() const;

  // Calls task(0) to task(count - 1), and rethrows an exception of theirs.
  void for_each(int64_t count, absl::FunctionRef<void(int64_t)> task);

  // Covers [0, count) with ranges that are worth a thread, if an item takes about `cycles_each`.
  void for_ranges(int64_t count, int64_t cycles_each, absl::FunctionRef<void(int64_t, int64_t)> range);

  // How many pieces to cut work of so many cycles into.
  int64_t pieces_for(int64_t cycles) const;

 private:
  struct alignas(kCacheLine) Share {
    std::atomic<int64_t> next{0};
    int64_t end = 0;
  };

  void serve(size_t thread);
  void drain(size_t thread);
  void stop();

  std::vector<Share> shares_;
  std::vector<std::thread> helpers_;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  // Odd while a loop is open to helpers.
  alignas(kCacheLine) std::atomic<uint32_t> epoch_{0};
  std::atomic<bool> stopping_{false};
  const absl::FunctionRef<void(int64_t)>* task_ = nullptr;
  alignas(kCacheLine) std::atomic<int> working_{0};
};

}  // namespace pirogue::cpu
