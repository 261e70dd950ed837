#include <charconv>

#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// `value` is a float32; `str_value` has all the digits.
void fill_constant(OpTranslation& op) {
  const std::string text = op.attribute("str_value", "").text();
  const char* const end = text.data() + text.size();
  int64_t integer = 0;
  double real = 0;
  if (const auto parsed = std::from_chars(text.data(), end, integer); parsed.ptr == end && parsed.ec == std::errc()) {
    op.set_attribute("value",
                     std::abs(integer) < int64_t{1} << 53 ? ir::Attribute(static_cast<double>(integer)) : integer);
  } else if (std::from_chars(text.data(), end, real).ec == std::errc()) {
    op.set_attribute("value", real);
  }
  if (!op.has_input("ValueTensor") && !op.has_input("ShapeTensor") && !op.has_input("ShapeTensorList"))
    return op.by_table();
  if (!op.has_input("ValueTensor")) op.set_input("ValueTensor", {op.number(op.attribute("value", 0.0))});
  op.by_table("full_with_tensor");
}

void assign_value(OpTranslation& op) {
  for (const char* name : {"bool_values", "fp32_values", "fp64_values", "int32_values", "int64_values"}) {
    if (const ir::Attribute values = op.attribute(name, Ints{}); !values.list().empty())
      op.set_attribute("values", values);
  }
  op.set_attribute("values", op.attribute("values", Ints{}));
  op.by_table();
}

void arange(OpTranslation& op) {
  op.set_attribute("dtype", op.input("Start")->type.tensor().dtype);
  op.by_table();
}

void split(OpTranslation& op) { op.by_table(op.attribute("num", 0).integer() > 0 ? "split_with_num" : "split"); }

void strided_slice(OpTranslation& op) {
  op.by_table();
  const Ints dropped = op.attribute("decrease_axis", Ints{}).ints();
  if (!dropped.empty()) op.output("Out") = op.emit("squeeze", {op.output("Out"), op.ints(dropped)});
}

// The ids have a last dimension of 1, which the result does not keep.
void lookup_table(OpTranslation& op) {
  op.input("Ids") = op.emit("squeeze", {op.input("Ids"), op.ints({-1})});
  op.by_table();
}

constexpr Irregular kOps[] = {
    {"fill_constant", fill_constant},
    {"assign_value", assign_value},
    {"split", split},
    {"strided_slice", strided_slice},
    {"lookup_table", lookup_table},
    {"range", arange},
    {"tril_triu", [](OpTranslation& op) { op.by_table(op.attribute("lower", true).flag() ? "tril" : "triu"); }},
};

}  // namespace

std::span<const Irregular> irregular_tensors() { return kOps; }

}  // namespace pirogue::legacy
