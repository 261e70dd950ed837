#include "kernels/common/elements.h"

#include <fp16.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>

namespace pirogue {
namespace {

struct Bool {
  uint8_t bits;
};
struct Float16 {
  uint16_t bits;
};
struct Bfloat16 {
  uint16_t bits;
};

template <typename Work>
void with_element_type(DType dtype, Work work) {
  switch (dtype) {
    case DType::kBool: return work(Bool{});
    case DType::kInt8: return work(int8_t{});
    case DType::kUint8: return work(uint8_t{});
    case DType::kInt16: return work(int16_t{});
    case DType::kInt32: return work(int32_t{});
    case DType::kInt64: return work(int64_t{});
    case DType::kFloat16: return work(Float16{});
    case DType::kBfloat16: return work(Bfloat16{});
    case DType::kFloat32: return work(float{});
    case DType::kFloat64: return work(double{});
    default: throw std::domain_error("arithmetic on " + std::string(name_of(dtype)) + " is not supported");
  }
}

template <typename T>
T number(T value) {
  return value;
}
bool number(Bool value) { return value.bits != 0; }
float number(Float16 value) { return fp16_ieee_to_fp32_value(value.bits); }
float number(Bfloat16 value) { return std::bit_cast<float>(uint32_t{value.bits} << 16); }

template <typename To, typename From>
To convert(From value) {
  if constexpr (std::is_same_v<To, Bool>) {
    return {value != 0};
  } else if constexpr (std::is_same_v<To, Float16>) {
    return {fp16_ieee_from_fp32_value(static_cast<float>(value))};
  } else if constexpr (std::is_same_v<To, Bfloat16>) {
    // Paddle's CPU build cuts the low bits off; it does not round.
    return {static_cast<uint16_t>(std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16)};
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    // Out of range is undefined in C++; this is what x86, and so Paddle, gives.
    using Via = std::conditional_t<sizeof(To) == 8, int64_t, int32_t>;
    constexpr Via kLowest = std::numeric_limits<Via>::min();
    return static_cast<To>(std::abs(value) < -static_cast<From>(kLowest) ? static_cast<Via>(value) : kLowest);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace

template <typename Wide>
void widen(DType dtype, const void* source, int64_t stride, std::span<Wide> target) {
  with_element_type(dtype, [&](auto element) {
    const auto* bytes = static_cast<const char*>(source);
    for (Wide& wide : target) {
      std::memcpy(&element, bytes, sizeof element);
      wide = convert<Wide>(number(element));
      bytes += stride * static_cast<int64_t>(sizeof element);
    }
  });
}

template <typename Wide>
void narrow(std::span<const Wide> source, DType dtype, void* target) {
  with_element_type(dtype, [&]<typename T>(T /*element*/) {
    auto* elements = static_cast<T*>(target);
    for (const Wide wide : source) *elements++ = convert<T>(wide);
  });
}

template void widen(DType, const void*, int64_t, std::span<double>);
template void widen(DType, const void*, int64_t, std::span<int64_t>);
template void narrow(std::span<const double>, DType, void*);
template void narrow(std::span<const int64_t>, DType, void*);

}  // namespace pirogue
