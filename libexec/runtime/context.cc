#include "libexec/runtime/context.h"

#include <set>

#include "libconvert/ir/cut.h"
#include "libconvert/model/obstacles.h"

namespace pirogue {

std::vector<const ir::Value*> needed_inputs(const ir::Program& program) {
  const std::vector<bool> read = ir::values_read(program);
  std::vector<const ir::Value*> inputs;
  for (const ir::Op* op : program.ops_named(ir::kInputOp)) {
    if (read[op->results[0]->index]) inputs.push_back(op->results[0]);
  }
  return inputs;
}

Context::Context(const Model& model, const RunOptions& options)
    : model(model),
      options(options),
      pins(resolve_shards(*model.program, options)),
      inputs(needed_inputs(*model.program)),
      definers(model.program->value_count()),
      is_fixed(definers.size()),
      pool(options.threads > 0 ? options.threads : cpu::available_cores()),
      constants(model.weights, pool) {
  require_usable(model, Doubts::kIgnore);
  require_outputs(model);
  std::set<std::string_view> updated;
  ir::walk(model.program->body, [&](const ir::Op& op) {
    for (const ir::Value* result : op.results) definers[result->index] = &op;
    if (op.name == ir::kUpdateOp) updated.insert(op.attribute("parameter_name").text());
  });
  for (const ir::Op* op : model.program->ops_named(ir::kParameterOp))
    is_fixed[op->results[0]->index] = !updated.contains(op->attribute("parameter_name").text());
  body = plan_routine(*model.program, is_fixed);
}

const Tensor& Context::contents(const Held& held) {
  if (held.recipe == nullptr) return held.tensor;
  if (held.recipe->tensor.data() == nullptr) held.recipe->tensor = constants.evaluate(held.recipe->value).aligned();
  return held.recipe->tensor;
}

void Context::make_variable(Datum& datum) {
  for_each_held(datum, [&](Held& held) {
    if (held.recipe != nullptr) held = {contents(held).clone(), nullptr};
  });
}

}  // namespace pirogue
