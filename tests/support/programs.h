// Small programs, made in memory.
#pragma once

#include "libconvert/model/model.h"
#include "libexec/runtime/options.h"
#include "tests/support/tensors.h"

namespace pirogue::test {

class TestProgram {
 public:
  TestProgram();

  // An input whose sizes are all left open, and what it is fed.
  ir::Value* input(const Tensor& feed);
  ir::Value* parameter(const Tensor& value);
  ir::Value* ints(const Ints& values);
  // Gives the first result. Operands that are left off the end are absent.
  ir::Value* op(std::string_view name, std::vector<ir::Value*> operands, ir::Attributes attributes = {});
  void output(ir::Value* value);

  std::vector<Tensor> run(const RunOptions& options) const;
  // The outputs, having checked that they are the same without optimising, and with the inputs shared out on 3 ranks.
  std::vector<Tensor> run_every_way(double tolerance = 1e-5) const;
  // The text of `dump --after`.
  std::string dump(std::string_view pass, const RunOptions& options = {}) const;

  Model model;
  NamedTensors feeds;
};

// Runs one PIR op every way, and gives its results; a list gives its entries. Operands go by name, and one that is
// named several times is a list. An operand that is a mutable attribute may be among the attributes.
// Sequence offsets come right after their tensor, among operands (as "x.lod0", ...) and results alike.
std::vector<Tensor> run_op(std::string_view name, const NamedTensors& operands, const ir::Attributes& attributes = {},
                           ir::Semantics semantics = ir::Semantics::kUpTo30);

// The same for a legacy op, which is translated first. Operands go by slot, and the results are those of `outputs`.
std::vector<Tensor> run_legacy_op(const std::string& type, const NamedTensors& inputs,
                                  const ir::Attributes& attributes = {},
                                  const std::vector<std::string>& outputs = {"Out"});

}  // namespace pirogue::test
