#pragma once

#include "libconvert/ir/program.h"

namespace pirogue::ir {

struct CanonicalLine {
  std::string text;
  Source source;
};

// A line for each step from the inputs to the outputs. Programs get the same lines if they differ only in the numbers
// and names of inner values, the order of their ops, repeats, copies, and how constants and lists are spelled.
// A random op is never a repeat.
std::vector<CanonicalLine> canonical_lines(const Program& program, absl::FunctionRef<bool(const Op&)> is_random);

}  // namespace pirogue::ir
