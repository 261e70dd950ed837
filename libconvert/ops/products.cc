#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Value matmul_op(const Call& op) {
  const auto operand = [&](std::string_view name, std::string_view transposed) {
    const Value value = op.input(name);
    return op.flag(transposed) && value.rank() > 1 ? swap_axes(value, -1, -2) : value;
  };
  const Value x = operand("x", "transpose_x");
  return matmul(x, operand("y", "transpose_y"));
}

constexpr Composite kOps[] = {
    {"matmul", matmul_op},
    {"bmm", [](const Call& op) { return matmul(op.input("x"), op.input("y")); }},
};

}  // namespace

Family product_ops() { return kOps; }

}  // namespace pirogue::core
