#pragma once

#include "libconvert/ir/program.h"

namespace pirogue::ir {

// Looks back from a value to the op that makes it. It does not see ops that are added after it was made.
class Definitions {
 public:
  explicit Definitions(const Program& program);

  // Null unless an op makes it, and if a name is given, one of that name.
  Op* op_of(const Value* value, std::string_view name = {}) const;

  // The elements of a small tensor that an op spells out, as its dtype holds them; of several, if it combines them.
  std::optional<Attribute::List> constant(const Value* value) const;
  // The same, for one that holds a single number.
  std::optional<Attribute> number(const Value* value) const;

  // The single numbers that a list combines, or that a vector stacks. Otherwise just the value itself.
  std::vector<Value*> entries(Value* value) const;

 private:
  std::vector<Op*> ops_;  // by value
};

}  // namespace pirogue::ir
