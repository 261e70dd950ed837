// How each file format spells a dtype.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "kernels/common/dtype.h"

namespace pirogue {

struct DTypeCodes {
  DType dtype;
  int legacy;  // in .pdmodel and weights files
  std::string_view json;
  std::string_view numpy;  // without the byte order. NumPy has no bfloat16; Paddle stores it as uint16
};

inline constexpr std::array<DTypeCodes, 12> kDTypeCodes{{
    {DType::kBool, 0, "0.t_bool", "b1"},
    {DType::kInt8, 21, "0.t_i8", "i1"},
    {DType::kUint8, 20, "0.t_ui8", "u1"},
    {DType::kInt16, 1, "0.t_i16", "i2"},
    {DType::kInt32, 2, "0.t_i32", "i4"},
    {DType::kInt64, 3, "0.t_i64", "i8"},
    {DType::kFloat16, 4, "0.t_f16", "f2"},
    {DType::kBfloat16, 22, "0.t_bf16", "u2"},
    {DType::kFloat32, 5, "0.t_f32", "f4"},
    {DType::kFloat64, 6, "0.t_f64", "f8"},
    {DType::kComplex64, 23, "0.t_c64", "c8"},
    {DType::kComplex128, 24, "0.t_c128", "c16"},
}};

constexpr const DTypeCodes& codes_of(DType dtype) { return kDTypeCodes[static_cast<size_t>(dtype)]; }

// The row that has `code` in that column, or null.
template <typename Column, typename Code>
const DTypeCodes* find_codes(Column DTypeCodes::* column, const Code& code) {
  const auto* row = std::ranges::find(kDTypeCodes, code, column);
  return row == kDTypeCodes.end() ? nullptr : row;
}

}  // namespace pirogue
