#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "libconvert/base/shape.h"

namespace pirogue::ir {

// Widths are not kept: releases disagree on them, so readers take any, and writers take them from the op table.
// A dtype is held as its name. The accessors throw for a value of another kind.
class Attribute {
 public:
  using List = std::vector<Attribute>;

  Attribute() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Attribute(bool value) : value_(value) {}
  Attribute(int value) : value_(int64_t{value}) {}
  Attribute(int64_t value) : value_(value) {}
  Attribute(double value) : value_(value) {}
  Attribute(std::string value) : value_(std::move(value)) {}
  Attribute(const char* value) : value_(std::string(value)) {}
  Attribute(DType value) : value_(std::string(name_of(value))) {}
  Attribute(List value) : value_(std::move(value)) {}
  Attribute(const Ints& values) : value_(List(values.begin(), values.end())) {}
  // NOLINTEND(google-explicit-constructor)

  template <typename T>
  bool is() const {
    return std::holds_alternative<T>(value_);
  }

  // A number that float32 holds exactly.
  bool is_float32() const;

  bool flag() const { return integer() != 0; }
  int64_t integer() const;
  double real() const;
  const std::string& text() const;
  const List& list() const;
  // A single number counts as a list of one.
  Ints ints() const;
  // Nothing for "undefined".
  std::optional<DType> dtype() const;

  friend std::string name_of(const Attribute& attribute);

 private:
  std::variant<std::monostate, bool, int64_t, double, std::string, List> value_;
};

using Attributes = std::vector<std::pair<std::string, Attribute>>;

inline constexpr const char* kUndefinedDType = "undefined";

}  // namespace pirogue::ir
