#include "kernels/cpu/epilogue.h"

#include <utility>

#include "kernels/cpu/vector_fn.h"

namespace pirogue::cpu {

Output Output::from(int64_t row, int64_t column) const {
  Output part = *this;
  Epilogue& tail = part.epilogue;
  part.data += row * stride + column;
  if (tail.residual != nullptr) tail.residual += row * tail.residual_stride + column;
  for (const float** array : {&tail.bias, tail.arguments.data(), &tail.arguments[1], &tail.scale, &tail.shift}) {
    if (*array != nullptr) *array += column;
  }
  return part;
}

void Output::finish(int64_t rows, int64_t columns) const {
  if (is_cheap_activation(epilogue.activation)) return;
  if (stride == columns) columns *= std::exchange(rows, 1);
  for (int64_t row = 0; row < rows; ++row) {
    apply_fn(epilogue.activation, {data + row * stride}, data + row * stride, columns);
  }
}

}  // namespace pirogue::cpu
