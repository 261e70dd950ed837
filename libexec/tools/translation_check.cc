#include "libexec/tools/translation_check.h"

#include "libconvert/ir/prune.h"
#include "libexec/runtime/session.h"

namespace pirogue {

std::vector<std::string> translation_differences(const Model& source, const std::filesystem::path& path,
                                                 std::string_view written, const Feeds& feeds, RunOptions options,
                                                 Tolerance tolerance) {
  options.draws_in_turn = true;
  Session first(source, options);
  const std::vector<LodTensor> inputs = feeds.tensors(options.seed);
  const NamedTensors expected = within(source.path.string(), [&] { return first.run(inputs); });

  Model result = read_model(path, written);
  ir::remove_dead_ops(*result.program);
  result.weights = source.weights;
  Session second(result, options);
  std::map<std::string_view, const LodTensor*> by_name;
  for (size_t i = 0; i < inputs.size(); ++i) by_name[first.context().inputs[i]->name] = &inputs[i];
  std::vector<LodTensor> same_inputs;
  for (const ir::Value* input : second.context().inputs) same_inputs.push_back(*by_name.at(input->name));
  return differences(within(path.string(), [&] { return second.run(same_inputs); }), expected, tolerance);
}

}  // namespace pirogue
