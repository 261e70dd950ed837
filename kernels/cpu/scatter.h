#pragma once

#include "kernels/common/dtype.h"
#include "kernels/common/elementwise.h"
#include "kernels/common/ints.h"

namespace pirogue::cpu {

// Takes the rows of `updates` in order. With Fn::kIdentity each replaces its row of `table`; otherwise it is combined
// with that. Throws for an index out of range.
void scatter(Fn fn, DType dtype, AroundAxis sizes, std::span<const int64_t> indices, const void* updates, void* table);

}  // namespace pirogue::cpu
