// Complex arithmetic, spelled in real core ops. The functions of build.h turn here for complex dtypes.
#pragma once

#include "libconvert/base/pairs.h"
#include "libconvert/core/build.h"

namespace pirogue::core {

// Between a complex tensor and its floats, which have a last axis of 2.
Value to_pairs(Value z);
Value from_pairs(Value pairs);

// The real and imaginary parts, which broadcast together.
struct Cartesian {
  Value re;
  Value im;
};

// A real tensor is its own real part.
Cartesian parts_of(Value z);
Value from_parts(Cartesian z);
inline Value real_part(Value z) { return parts_of(z).re; }
Value conjugate(Value z);

Cartesian operator*(Cartesian a, Cartesian b);
Cartesian operator/(Cartesian a, Cartesian b);
Value modulus(Cartesian z);
// The transcendental functions, with the branch cuts of C. Nothing if `fn` is not one of them.
std::optional<Cartesian> complex_function(Fn fn, Cartesian z);

// Complex numbers have no order, so whatever needs one is unsupported. Axes must be in range, and not negative.
Value complex_apply(Fn fn, const Values& operands);
Value complex_cast(Value x, DType dtype);
Value complex_reduce(Reduction reduction, Value z, const Ints& axes);
Value complex_scan(Reduction reduction, Value z, int64_t axis);
Value complex_matmul(Value a, Value b);

}  // namespace pirogue::core
