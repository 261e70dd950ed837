#include "kernels/common/recurrent_shape.h"

namespace pirogue {

int64_t checked_steps(const RecurrentShape& shape, std::span<const Walk> walks) {
  const auto exists = [&](int64_t row) { return row >= 0 && row < shape.rows; };
  int64_t total = 0;
  for (const Walk& walk : walks) {
    if (walk.steps == 0) continue;
    if (!exists(walk.steps - 1) || !exists(walk.first_row) ||
        !exists(walk.first_row + (walk.steps - 1) * shape.stride)) {
      throw std::out_of_range("sequence " + std::to_string(&walk - walks.data()) + " cannot have " +
                              std::to_string(walk.steps) + " steps from row " + std::to_string(walk.first_row) +
                              " of " + std::to_string(shape.rows));
    }
    total += walk.steps;
  }
  return total;
}

}  // namespace pirogue
