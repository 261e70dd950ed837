// A .pdmodel as it stands in its file: ops that read and write variables by name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "libconvert/ir/program.h"

namespace pirogue::legacy {

struct Variable {
  std::string name;
  ir::Type type;
  bool is_parameter = false;  // the weights file has a record for it
};

using Slots = std::vector<std::pair<std::string, std::vector<std::string>>>;

struct Op {
  ir::Source source;
  Slots inputs;  // an attribute that names variables is a slot too
  Slots outputs;
  ir::Attributes attributes;
  std::vector<int64_t> blocks;
};

struct Block {
  std::vector<Variable> variables;
  std::vector<Op> ops;
};

struct Program {
  std::vector<Block> blocks;
  int64_t version = 0;  // 2006002 is 2.6.2
};

Program parse(std::string_view bytes);

}  // namespace pirogue::legacy
