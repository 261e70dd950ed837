#pragma once

#include <absl/container/flat_hash_map.h>

#include "libconvert/legacy/legacy_program.h"

namespace pirogue::legacy {

using Names = std::vector<std::string>;

// A legacy program in the making, and the variables that hold the values of the program that it comes from.
class Builder {
 public:
  explicit Builder(const ir::Program& source);

  // One name for a tensor or array, and one for each entry of a list.
  const Names& names_of(const ir::Value* value) const { return names_[value->index]; }
  const std::string& name_of(const ir::Value* value) const { return names_of(value).at(0); }
  // Gives a value variables of its own, in the open block.
  const Names& define(const ir::Value* value);
  void alias(const ir::Value* value, Names names) { names_[value->index] = std::move(names); }
  // A variable that no other has the name of.
  std::string scratch(const std::string& stem, const ir::Type& type, VariableKind kind = VariableKind::kDense);
  // Under exactly its name, unless that is declared already.
  void declare(const Variable& variable);

  // Appends an op, with the defaults of the attributes that it does not give.
  void add(Op op);
  void assign(const std::string& from, const std::string& to);
  // What is made from here on goes into a new block inside the open one.
  int64_t open_block();
  void close_block() { block_ = program_.blocks[block_].parent; }

  // Drops the ops and variables that nothing needs, such as constants that became attributes, and lists on each op
  // with a block what that reads and writes outside itself.
  Program finish();

 private:
  struct Entry {
    Variable variable;
    int64_t block = -1;  // while the name is only reserved
    int64_t readers = 0;
    bool is_used = false;
  };

  void drop_unread_ops();
  void list_captures(Op& op);

  Program program_;
  int64_t block_ = 0;
  std::vector<Names> names_;         // by value
  std::vector<std::string> claims_;  // by value: a reserved name that it is to have
  absl::flat_hash_map<std::string, Entry> entries_;
  absl::flat_hash_map<std::string, int64_t> next_suffix_;
};

}  // namespace pirogue::legacy
