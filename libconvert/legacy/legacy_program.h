// A .pdmodel as it stands in its file: ops that read and write variables by name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "libconvert/ir/program.h"

namespace pirogue::legacy {

// The format's codes.
enum class VariableKind { kDense = 7, kFeed = 9, kFetch = 10, kScopes = 11, kArray = 13, kReader = 15, kRaw = 17 };
enum class AttributeKind {
  kI32,
  kF32,
  kText,
  kI32s,
  kF32s,
  kTexts,
  kBoolean,
  kBooleans,
  kBlock,
  kI64,
  kBlocks,
  kI64s,
  kF64s,
  kVariable,
  kVariables,
  kF64,
  kScalar,
  kScalars
};

struct Variable {
  std::string name;
  ir::Type type;
  bool is_parameter = false;  // the weights file has a record for it
  VariableKind kind = VariableKind::kDense;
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
  int64_t parent = -1;
};

struct Program {
  std::vector<Block> blocks;
  int64_t version = 0;  // 2006002 is 2.6.2
};

// An attribute of our own on the fetch ops, for a program that keeps the meanings of Paddle 3.1.
inline constexpr const char* kNewSemanticsAttribute = "pirogue.new_semantics";

Program parse(std::string_view bytes);

// Attributes get the types that Paddle 2.6 declares for them.
std::string serialize(const Program& program);

}  // namespace pirogue::legacy
