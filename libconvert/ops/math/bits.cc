// Ops on the bits of integers and floats.
#include "libconvert/ops/math/promotion.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Value bits(Value x) {
  require(is_integer(x.dtype()) || x.dtype() == DType::kBool, "bitwise ops take integers and booleans, not {}",
          x.type());
  return x;
}

template <Fn kFn>
Value bitwise(const Call& op) {
  const auto [x, y] = promoted(op);
  return apply(kFn, {bits(x), y});
}

// As a bool, -1 is true.
Value inverted(Value x) { return apply(Fn::kBitXor, {x, like(x, -1)}); }

double width_of(Value x) {
  require(is_integer(x.dtype()), "only integers can be shifted, not {}", x.type());
  return static_cast<double>(8 * size_of(x.dtype()));
}

// A negative distance, like one that is too long, shifts every bit out.
Value keeps_bits(Value distance) { return apply(Fn::kEqual, {distance, clip(distance, 0, width_of(distance) - 1)}); }

// Arithmetic and logical shifts are the same in this direction.
Value shift_left(const Call& op) {
  const auto [x, distance] = promoted(op);
  const Value keeps = keeps_bits(distance);
  return where(keeps, apply(Fn::kShiftLeft, {x, distance}), like(x, 0));
}

Value shift_right(const Call& op) {
  const auto [x, distance] = promoted(op);
  const Value keeps = keeps_bits(distance);
  const Value shifted = apply(Fn::kShiftRight, {x, where(keeps, distance, like(x, width_of(x) - 1))});
  if (x.dtype() == DType::kUint8) return where(keeps, shifted, like(x, 0));
  if (op.flag("is_arithmetic")) return shifted;
  const Value sign_bit = like(x, -std::exp2(width_of(x) - 1));
  const Value sign_copies = apply(Fn::kShiftRight, {sign_bit, distance}) * 2;
  return where(keeps, apply(Fn::kBitAnd, {shifted, inverted(sign_copies)}), like(x, 0));
}

Value copy_sign(const Call& op) {
  const auto [x, y] = promoted(op);
  if (is_float(x.dtype())) return apply(Fn::kCopySign, {x, y});
  const Value is_negative = less(y, like(y, 0));
  return where(is_negative, apply(Fn::kAbs, {x}) * -1, apply(Fn::kAbs, {x}));
}

// Read as integers, the floats of one sign count up from zero.
Value next_after(const Call& op) {
  const auto [x, y] = promoted(op);
  require(is_float(x.dtype()), "floats are needed, not {}", x.type());
  const int64_t size = size_of(x.dtype());
  const Value zero = like(x, 0);
  const Value is_zero = apply(Fn::kEqual, {x, zero});
  const Value start = where(is_zero, apply(Fn::kCopySign, {zero, y}), x);
  const Value code = bitcast(start, size == 8 ? DType::kInt64 : size == 4 ? DType::kInt32 : DType::kInt16);
  const Value grows = apply(Fn::kOr, {is_zero, apply(Fn::kEqual, {less(x, y), less(zero, x)})});
  const Value next = bitcast(code + where(grows, like(code, 1), like(code, -1)), x.dtype());
  const Value moves = apply(Fn::kOr, {less(x, y), less(y, x)});
  return where(moves, next, where(apply(Fn::kEqual, {x, x}), y, x));
}

constexpr Composite kOps[] = {
    {"bitwise_and", bitwise<Fn::kBitAnd>},
    {"bitwise_or", bitwise<Fn::kBitOr>},
    {"bitwise_xor", bitwise<Fn::kBitXor>},
    {"bitwise_not", [](const Call& op) { return inverted(bits(op.input("x"))); }},
    {"bitwise_left_shift", shift_left},
    {"bitwise_right_shift", shift_right},
    {"copysign", copy_sign},
    {"nextafter", next_after},
};

}  // namespace

Family bit_ops() { return kOps; }

}  // namespace pirogue::core
