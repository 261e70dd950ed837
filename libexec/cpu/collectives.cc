#include "libexec/cpu/collectives.h"

#include "kernels/cpu/copy.h"
#include "kernels/cpu/plain/elementwise.h"

namespace pirogue::cpu {
namespace {

Kernel all_gather(core::Value op, int64_t axis, int64_t ranks) {
  const int64_t size = size_of(op.dtype());
  const Ints whole = op.sizes();
  const Ints strides = dense_strides(whole);
  std::vector<std::pair<int64_t, Copy>> parts;
  for (int64_t rank = 0; rank < ranks; ++rank) {
    const Shard shard = Shard::of(whole[axis], ranks, rank);
    Ints sizes = whole;
    sizes[axis] = shard.size;
    parts.emplace_back(shard.begin * strides[axis] * size, Copy(sizes, dense_strides(sizes), strides, size));
  }
  return {[parts = std::move(parts)](Operands in, void* out, ThreadPool& pool) {
    for (size_t rank = 0; rank < in.size(); ++rank) {
      parts[rank].second.run(in[rank], static_cast<std::byte*>(out) + parts[rank].first, pool);
    }
  }};
}

// Every rank combines the terms in the same order, and so gets the same bits.
Kernel all_reduce(core::Value op, Reduction reduction) {
  const Ints sizes{op.count().value()};
  const DType dtype = op.dtype();
  return {[first = Copy(sizes, {1}, {1}, size_of(dtype)),
           next = plain::Elementwise(combiner(reduction), sizes, {{1}, {1}}, {dtype, dtype}, dtype)](
              Operands in, void* out, ThreadPool& pool) {
    first.run(in[0], out, pool);
    for (const void* term : in.subspan(1)) next.run(std::array<const void*, 2>{out, term}, out, pool);
  }};
}

}  // namespace

bool is_collective(core::Value op) {
  return op.as<core::AllGather>() != nullptr || op.as<core::AllReduce>() != nullptr;
}

Kernel collective_kernel(core::Value op, int64_t ranks) {
  if (const auto* kind = op.as<core::AllGather>()) return all_gather(op, kind->axis, ranks);
  return all_reduce(op, op.as<core::AllReduce>()->reduction);
}

}  // namespace pirogue::cpu
