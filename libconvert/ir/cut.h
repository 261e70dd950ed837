// Choosing a program's outputs.
#pragma once

#include <span>
#include <string>

#include "libconvert/ir/program.h"

namespace pirogue::ir {

// The value that an output, a variable (at its last write) or "%ID" names. Null if there is none.
Value* find_value(const Program& program, std::string_view name);

void set_outputs(Program& program, std::span<const std::string> names);

// The inputs and parameters that some op reads, marked by Value::index.
std::vector<bool> values_read(const Program& program);

// `kind` is kInputOp or kParameterOp.
void remove_unread(Program& program, std::string_view kind);

}  // namespace pirogue::ir
