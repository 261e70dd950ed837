#include "kernels/common/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "kernels/common/ints.h"

namespace pirogue {

Storage allocate(int64_t bytes) {
  // Huge pages spare large buffers 511 of every 512 page faults, and most misses in the TLB.
  constexpr int64_t kHugePage = 2 << 20;
  const int64_t alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, std::max(bytes, kCacheLine)) != 0) throw std::bad_alloc();
  if (alignment == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), std::free};
}

void GrowingBuffer::grow(int64_t bytes) {
  storage_.reset();
  capacity_ = -1;
  storage_ = allocate(bytes);
  capacity_ = bytes;
}

}  // namespace pirogue
