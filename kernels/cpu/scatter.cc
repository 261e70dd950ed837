#include "kernels/cpu/scatter.h"

#include <cstring>
#include <vector>

#include "kernels/common/elements.h"
#include "kernels/cpu/vector_fn.h"

namespace pirogue::cpu {

void scatter(Fn fn, DType dtype, AroundAxis sizes, std::span<const int64_t> indices, const void* updates, void* table) {
  const int64_t bytes = sizes.inner * size_of(dtype);
  const auto each_row = [&](auto combine) {
    const auto* update = static_cast<const std::byte*>(updates);
    for (const int64_t index : indices) {
      combine(static_cast<std::byte*>(table) + checked_index(index, sizes.length) * bytes, update);
      update += bytes;
    }
  };
  if (fn == Fn::kIdentity) return each_row([&](void* row, const void* update) { std::memcpy(row, update, bytes); });
  if (dtype == DType::kFloat32) {
    return each_row([&](void* row, const void* update) {
      auto* const floats = static_cast<float*>(row);
      apply_fn(fn, {floats, static_cast<const float*>(update), floats}, floats, sizes.inner);
    });
  }
  with_wide_type(dtype, [&]<typename Wide>(Wide) {
    std::vector<Wide> old(sizes.inner);
    std::vector<Wide> added(sizes.inner);
    each_row([&](void* row, const void* update) {
      widen<Wide>(dtype, row, 1, old);
      widen<Wide>(dtype, update, 1, added);
      apply_formula<Wide>(fn, {old.data(), added.data(), old.data()}, old.data(), sizes.inner);
      narrow<Wide>(old, dtype, row);
    });
  });
}

}  // namespace pirogue::cpu
