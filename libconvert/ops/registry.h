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
  bool is_random = false;  // it may ask for a random key, so it is never moved out of a loop
};

// Each file of composites gives its family through a function, which registry.cc lists.
using Family = std::span<const Composite>;

// Null for the ops that steer a program, which the interpreter runs itself.
const Composite* find_composite(const Signature& signature);

// An op that is one elementwise function of `x`.
template <Fn kFn>
Value unary(const Call& op) {
  return apply(kFn, {op.input("x")});
}

}  // namespace pirogue::core
