#include "libconvert/base/shape.h"

#include <algorithm>

namespace pirogue {
namespace {

template <typename Formula>
Dim when_known(Dim a, Dim b, Formula formula) {
  return a.known() && b.known() ? Dim(formula(a.value(), b.value())) : Dim();
}

}  // namespace

Dim operator+(Dim a, Dim b) {
  return when_known(a, b, [](int64_t x, int64_t y) {
    int64_t sum = 0;
    require(!__builtin_add_overflow(x, y, &sum), "a size of {} + {} is too large", x, y);
    return sum;
  });
}

Dim operator-(Dim a, Dim b) { return a + b * -1; }

Dim operator*(Dim a, Dim b) {
  return when_known(a, b, [](int64_t x, int64_t y) {
    int64_t result = 0;
    require(!__builtin_mul_overflow(x, y, &result), "a size of {} * {} is too large", x, y);
    return result;
  });
}

Dim operator/(Dim a, Dim b) {
  require(b != 0, "cannot divide a size of {} by zero", a);
  return when_known(a, b, [](int64_t x, int64_t y) { return x / y; });
}

Dim ceil_div(Dim a, Dim b) { return (a + b - 1) / b; }

Dim min(Dim a, Dim b) {
  return when_known(a, b, [](int64_t x, int64_t y) { return std::min(x, y); });
}

Dim max(Dim a, Dim b) {
  return when_known(a, b, [](int64_t x, int64_t y) { return std::max(x, y); });
}

std::string name_of(Dim dim) { return dim.known() ? std::to_string(dim.value()) : "?"; }

Dim element_count(std::span<const Dim> shape) {
  Dim count = 1;
  for (const Dim dim : shape) count = count * dim;
  return count;
}

bool is_known(const Shape& shape) { return std::ranges::all_of(shape, &Dim::known); }

bool may_equal(const Shape& a, const Shape& b) {
  return std::ranges::equal(a, b, [](Dim x, Dim y) { return may_equal(x, y); });
}

Ints known_sizes(const Shape& shape) {
  Ints sizes(shape.size());
  std::ranges::transform(shape, sizes.begin(), &Dim::value);
  return sizes;
}

int64_t checked_axis(int64_t axis, int64_t rank) {
  require(axis >= -rank && axis < rank, "there is no axis {} in {} dimensions", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

std::string name_of(const TensorType& type) { return fmt::format("{}{}", type.dtype, type.shape); }

}  // namespace pirogue
