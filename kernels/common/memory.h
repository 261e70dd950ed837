#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace pirogue {

inline constexpr int64_t kCacheLine = 64;

using Storage = std::shared_ptr<std::byte>;

// Uninitialised memory that starts on a cache line.
Storage allocate(int64_t bytes);

// Memory that is reused from call to call and only ever grows. Growing discards the contents.
class GrowingBuffer {
 public:
  template <typename T>
  T* reserve(int64_t count) {
    const int64_t bytes = count * static_cast<int64_t>(sizeof(T));
    if (bytes > capacity_) grow(bytes);
    return reinterpret_cast<T*>(storage_.get());
  }

 private:
  void grow(int64_t bytes);

  Storage storage_;
  int64_t capacity_ = -1;
};

}  // namespace pirogue
