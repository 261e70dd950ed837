#pragma once

#include <algorithm>
#include <numeric>

#include "kernels/common/ints.h"

namespace pirogue {

// The axes from `begin` up to, but not including, `end`.
inline Ints axis_range(int64_t begin, int64_t end) {
  Ints axes(std::max<int64_t>(end - begin, 0));
  std::iota(axes.begin(), axes.end(), begin);
  return axes;
}

}  // namespace pirogue
