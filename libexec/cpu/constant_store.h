#pragma once

#include <tuple>

#include "kernels/cpu/thread_pool.h"
#include "libconvert/formats/weights.h"
#include "libexec/optimize/access.h"

namespace pirogue::cpu {

// A model's folded and packed constants. They are found by fingerprint, so that a new shape reuses them all, and each
// lives only as long as some executable holds it.
class ConstantStore {
 public:
  ConstantStore(const Weights& weights, ThreadPool& pool) : weights_(weights), pool_(pool) {}

  // Computes a value op by op, and keeps nothing. `inputs` are needed if it is not constant.
  Tensor evaluate(core::Value value, std::span<const Tensor> inputs = {});

  Storage dense(core::Value constant, bool must_be_aligned);

  // `columns` floats, from a constant with one or that many; from `fallback` if there is no constant.
  Storage row(core::Value constant, float fallback, int64_t columns);

  struct Packing {
    std::string_view method;
    int64_t groups;
    const Access& weights;
    core::Value scale;  // may be nothing
  };
  using Pack = absl::FunctionRef<void(const float* weights, float* packed, ThreadPool& pool)>;
  Storage packed(const Packing& packing, int64_t floats, Pack pack);

 private:
  using Key = std::tuple<std::string_view, int64_t, core::Fingerprint, core::Fingerprint>;

  Storage find_or_make(const Key& key, absl::FunctionRef<Storage()> make);
  Tensor compute(core::Value value, std::span<const Tensor* const> operands, std::span<const Tensor> inputs);

  const Weights& weights_;
  ThreadPool& pool_;
  absl::flat_hash_map<Key, std::weak_ptr<std::byte>> entries_;
  size_t sweep_at_ = 1024;
};

}  // namespace pirogue::cpu
