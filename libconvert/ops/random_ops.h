#pragma once

#include "libconvert/ops/registry.h"

namespace pirogue::core {

// Whether running the op twice on the same operands may give other results.
inline bool draws_random_numbers(const ir::Op& op) {
  const Composite* composite = op.signature != nullptr ? find_composite(*op.signature) : nullptr;
  if (composite == nullptr || !composite->is_random) return false;
  const ir::Attribute* is_test = find_named(op.attributes, "is_test");
  return is_test == nullptr || !is_test->flag();
}

}  // namespace pirogue::core
