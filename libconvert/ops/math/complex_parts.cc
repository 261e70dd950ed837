#include "libconvert/core/complex.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Value imaginary_part(const Call& op) {
  const Value x = op.input("x");
  return broadcast(parts_of(x).im, x.shape());
}

// A real -0 counts as positive, and up to 3.0 so does NaN.
Value angle(const Call& op) {
  const Value x = op.input("x");
  if (is_complex(x.dtype())) return apply(Fn::kAtan2, {parts_of(x).im, real_part(x)});
  require(is_float(x.dtype()), "floats or complex numbers are needed, not {}", x.type());
  const Value result = where(less(x, like(x, 0)), like(x, std::numbers::pi), like(x, 0));
  return op.semantics() == ir::Semantics::kFrom31 ? where(apply(Fn::kEqual, {x, x}), result, x) : result;
}

constexpr Composite kOps[] = {
    {"complex", [](const Call& op) { return from_parts({op.input("real"), op.input("imag")}); }},
    {"real", [](const Call& op) { return real_part(op.input("x")); }},
    {"imag", imaginary_part},
    {"conj", [](const Call& op) { return conjugate(op.input("x")); }},
    {"angle", angle},
    {"as_complex", [](const Call& op) { return from_pairs(op.input("x")); }},
    {"as_real", [](const Call& op) { return to_pairs(op.input("x")); }},
};

}  // namespace

Family complex_part_ops() { return kOps; }

}  // namespace pirogue::core
