#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "libconvert/legacy/legacy_program.h"
#include "libconvert/lower/type_inference.h"

namespace pirogue::legacy {

// The value that each variable holds at the point that translation has reached.
class Variables {
 public:
  using Names = std::set<std::string>;

  // Declares the parameters.
  Variables(const Program& source, ir::Program& target, TypeInference& inference);

  ir::Type declared_type(const std::string& name) const;
  // Null if nothing has written or read it.
  ir::Value* find(const std::string& name) const;
  // A tensor that is read before any write is an input, and an array is a new one in `block`.
  ir::Value* read(const std::string& name, ir::Block& block);
  // For handing a variable on without reading it: one that holds nothing stays so.
  ir::Value* pass(const std::string& name, const ir::Type& type, ir::Block& block);
  // A null value takes the variable back to before any write.
  void bind(const std::string& name, ir::Value* value);
  // As bind, and a parameter will be updated.
  void write(const std::string& name, ir::Value* value);
  void append_updates();

  // The variables that a block writes, at any depth.
  const Names& written_in(int64_t block, int depth = 0);
  // Those of them that outlive it.
  Names written_through(const Op& op);
  // Whether a block reads the variable before it writes it.
  bool reads_first(int64_t block, const std::string& name) const;

 private:
  ir::Value* define(const std::string& name, ir::Op& op);

  const Program& source_;
  ir::Program& target_;
  TypeInference& inference_;
  std::unordered_map<std::string_view, const Variable*> declared_;
  std::unordered_map<std::string, ir::Value*> initial_;  // inputs and parameters
  std::unordered_map<std::string, ir::Value*> current_;
  std::map<int64_t, Names> written_;
  Names updated_;
};

}  // namespace pirogue::legacy
