#pragma once

#include "libconvert/model/model.h"
#include "libexec/cpu/constant_store.h"
#include "libexec/runtime/datum.h"
#include "libexec/runtime/options.h"
#include "libexec/runtime/routine.h"

namespace pirogue {

// All that the runs of one model share. The model must outlive it.
struct Context {
  Context(const Model& model, const RunOptions& options);

  // The elements, which are not to be changed.
  const Tensor& contents(const Held& held);
  // Forgets that it was a constant, so that no segment is compiled for just its value.
  void make_variable(Datum& datum);

  const Model& model;
  RunOptions options;
  Pins pins;
  std::vector<const ir::Value*> inputs;
  std::vector<const ir::Op*> definers;  // by value; null for a loop's argument
  std::vector<bool> is_fixed;           // by value: a parameter that is never updated
  Routine body;
  cpu::ThreadPool pool;
  cpu::ConstantStore constants;
  GrowingBuffer arena;
};

// The program's inputs that its outputs need, in its own order.
std::vector<const ir::Value*> needed_inputs(const ir::Program& program);

}  // namespace pirogue
