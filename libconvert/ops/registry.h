// Composites: Paddle's ops as short functions over the core ops. Result types, sharding and kernels all follow.
#pragma once

#include <span>
#include <string_view>

#include "libconvert/ops/call.h"

namespace pirogue::core {

struct Composite {
  using Single = Value (*)(const Call&);
  using Several = Results (*)(const Call&);

  std::string_view name;  // of a row of schemas/ops/
  std::variant<Single, Several> lower;
};

using Family = std::span<const Composite>;

Family activation_ops();
Family arithmetic_ops();
Family box_ops();
Family builtin_ops();
Family convolution_ops();
Family creation_ops();
Family cutting_ops();
Family diagonal_ops();
Family einsum_ops();
Family elementary_ops();
Family indexing_ops();
Family loss_ops();
Family normalization_ops();
Family pooling_ops();
Family product_ops();
Family quantization_ops();
Family reduction_ops();
Family region_ops();
Family resizing_ops();
Family sampling_ops();
Family scattering_ops();
Family sorting_ops();
Family view_ops();

// Null for a row that has no composite.
const Composite* find_composite(const Signature& signature);

// An op that is one elementwise function of `x`.
template <Fn kFn>
Value unary(const Call& op) {
  return apply(kFn, {op.input("x")});
}

}  // namespace pirogue::core
