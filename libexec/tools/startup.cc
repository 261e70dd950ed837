#include "libexec/tools/startup.h"

#include "libconvert/ir/cut.h"
#include "libconvert/ir/prune.h"
#include "libexec/runtime/session.h"

namespace pirogue {

void run_startup(const std::filesystem::path& path, const RunOptions& options, Model& model) {
  const Model startup = load_model({.path = path, .keep_unneeded_ops = true, .skip_weights = true});
  model.other_files.push_back(startup.path);
  ir::Program& program = *startup.program;
  std::vector<std::string> names;
  for (const ir::Op* op : program.ops_named(ir::kUpdateOp)) names.push_back(op->attribute("parameter_name").text());
  for (const ir::Op* op : program.ops_named(ir::kOutputOp)) names.push_back(op->attribute("name").text());
  if (names.empty() && model.stored_parameters.empty()) return;
  require(!names.empty(), "{}: it writes no parameter, so it is not a startup program", startup.path.string());
  ir::set_outputs(program, names);
  ir::remove_dead_ops(program);
  if (const std::vector<const ir::Value*> inputs = needed_inputs(program); !inputs.empty())
    throw Error("{}: it needs the input '{}', so it is not a startup program", startup.path.string(), inputs[0]->name);

  // With the model's own seed, the two programs' first ops would draw the same numbers.
  Session session(startup, {.threads = options.threads, .seed = ~options.seed});
  for (const auto& [name, tensor] : within(startup.path.string(), [&] { return session.run({}); })) {
    const auto declared = model.stored_parameters.find(name);
    if (declared == model.stored_parameters.end()) continue;
    const TensorType& type = declared->second;
    const bool both_single = tensor.count() == 1 && element_count(type.shape) == 1;
    require(tensor.dtype() == type.dtype && (both_single || tensor.shape() == type.shape),
            "{}: it makes the parameter '{}' as {}, but {} declares {}", startup.path.string(), name, tensor.type(),
            model.path.string(), type);
    model.weights.try_emplace(name, Weight{Tensor(type, tensor.storage())});
  }
}

}  // namespace pirogue
