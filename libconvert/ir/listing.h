// Any stage of a program as lines, to be shown as text or as a Graphviz graph.
#pragma once

#include <string>
#include <vector>

#include "libconvert/ir/program.h"

namespace pirogue {

struct ListingLine {
  std::vector<std::string> results;  // like "%3"
  std::string op;
  std::vector<std::string> operands;
  std::string attributes;
  std::string types;
  std::string comment;
  int depth = 0;
};

using Listing = std::vector<ListingLine>;

Listing list_program(const ir::Program& program);

std::string to_text(const Listing& listing);
std::string to_dot(const Listing& listing);

}  // namespace pirogue
