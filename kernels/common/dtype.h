#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace pirogue {

enum class DType : uint8_t {
  kBool,
  kInt8,
  kUint8,
  kInt16,
  kInt32,
  kInt64,
  kFloat16,
  kBfloat16,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
};

constexpr std::string_view name_of(DType dtype) {
  constexpr std::array<std::string_view, 12> kNames{"bool",    "int8",    "uint8",     "int16",
                                                    "int32",   "int64",   "float16",   "bfloat16",
                                                    "float32", "float64", "complex64", "complex128"};
  return kNames[static_cast<size_t>(dtype)];
}

constexpr int64_t size_of(DType dtype) {
  constexpr std::array<int64_t, 12> kSizes{1, 1, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
  return kSizes[static_cast<size_t>(dtype)];
}

constexpr bool is_integer(DType dtype) { return dtype >= DType::kInt8 && dtype <= DType::kInt64; }
constexpr bool is_float(DType dtype) { return dtype >= DType::kFloat16 && dtype <= DType::kFloat64; }
constexpr bool is_complex(DType dtype) { return dtype >= DType::kComplex64; }

}  // namespace pirogue
