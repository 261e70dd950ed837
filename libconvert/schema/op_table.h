// The rows of schemas/ops/.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libconvert/ir/attribute.h"

namespace pirogue {

enum class FieldType : uint8_t {
  kTensor,
  kBool,
  kI32,
  kI64,
  kF32,
  kF64,  // or an integer that no double holds
  kStr,
  kI32s,
  kI64s,
  kF32s,
  kF64s,
  kStrs,
  kInts,    // Paddle's IntArray
  kScalar,  // a number of any type
  kScalars,
  kDType,
  kPlace,
};

// An operand, attribute or result.
struct Field {
  std::string_view name;
  FieldType type = FieldType::kTensor;
  bool is_list = false;
  bool optional = false;
  std::vector<std::string> legacy_names;
  std::optional<ir::Attribute> fallback;
  std::string_view overwrites;  // the operand whose place this result takes, when the op works in place
};

struct Signature {
  std::string name;        // with its dialect
  std::string_view since;  // the first release of Paddle 3 that has it; empty for all, or for a "legacy." op none
  std::vector<std::string_view> legacy_ops;
  std::vector<Field> operands;
  std::vector<Field> attributes;
  std::vector<Field> results;

  // As in the table: "conv2d", "builtin.combine".
  std::string_view short_name() const;
};

std::span<const Signature> all_signatures();

// By either form of the name. Null if there is no row.
const Signature* find_signature(std::string_view name);
const Signature* find_legacy_signature(std::string_view legacy_op);

}  // namespace pirogue
