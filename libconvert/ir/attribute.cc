#include "libconvert/ir/attribute.h"

#include <cmath>

namespace pirogue::ir {

bool Attribute::is_float32() const {
  if (is<double>()) return std::isnan(real()) || static_cast<float>(real()) == real();
  return std::abs(real()) <= 0x1p24;
}

int64_t Attribute::integer() const {
  if (const auto* number = std::get_if<int64_t>(&value_)) return *number;
  if (const auto* truth = std::get_if<bool>(&value_)) return *truth ? 1 : 0;
  const auto* number = std::get_if<double>(&value_);
  require(number != nullptr && std::trunc(*number) == *number && std::abs(*number) < 0x1p63, "{} is not an integer",
          *this);
  return static_cast<int64_t>(*number);
}

double Attribute::real() const {
  if (const auto* number = std::get_if<double>(&value_)) return *number;
  require(is<int64_t>() || is<bool>(), "{} is not a number", *this);
  return static_cast<double>(integer());
}

const std::string& Attribute::text() const {
  require(is<std::string>(), "{} is not a string", *this);
  return std::get<std::string>(value_);
}

const Attribute::List& Attribute::list() const {
  require(is<List>(), "{} is not a list", *this);
  return std::get<List>(value_);
}

Ints Attribute::ints() const {
  if (!is<List>()) return {integer()};
  Ints values;
  for (const Attribute& item : list()) values.push_back(item.integer());
  return values;
}

std::optional<DType> Attribute::dtype() const {
  for (auto code = static_cast<int>(DType::kComplex128); code >= 0; --code) {
    if (text() == pirogue::name_of(static_cast<DType>(code))) return static_cast<DType>(code);
  }
  require(text() == kUndefinedDType, "{} is not a known dtype", *this);
  return std::nullopt;
}

std::string name_of(const Attribute& attribute) {
  if (attribute.is<bool>()) return attribute.flag() ? "true" : "false";
  if (attribute.is<int64_t>()) return std::to_string(attribute.integer());
  if (attribute.is<std::string>()) return quote(attribute.text());
  if (attribute.is<Attribute::List>()) return fmt::format("{}", attribute.list());
  if (!attribute.is<double>()) return "none";
  return attribute.is_float32() ? fmt::format("{}", static_cast<float>(attribute.real()))
                                : fmt::format("{}", attribute.real());
}

}  // namespace pirogue::ir
