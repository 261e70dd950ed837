#include "tests/support/text_programs.h"

#include "libconvert/ir/prune.h"

namespace pirogue::test {
namespace {

TestProgram with_feeds(Model model, NamedTensors feeds) {
  TestProgram program;
  program.model = std::move(model);
  program.feeds = std::move(feeds);
  return program;
}

Model pruned(Model model) {
  ir::remove_dead_ops(*model.program);
  return model;
}

}  // namespace

Model text_model(const std::string& ops, std::string_view semantics) {
  return pruned(read_model("test.pir", fmt::format("pirogue ir 1, semantics {}\n{}", semantics, ops)));
}

TestProgram text_program(const std::string& ops, NamedTensors feeds) {
  return with_feeds(text_model(ops), std::move(feeds));
}

Model translated(Model model, const std::string& suffix, std::string_view target) {
  const std::string path = "test." + suffix;
  const Format format = format_for(path);
  return pruned(read_model(path, write_program(model, format, target_for(format, target))));
}

std::vector<Tensor> run_text(const std::string& ops, const NamedTensors& feeds, std::string_view semantics) {
  std::vector<Tensor> outputs = with_feeds(text_model(ops, semantics), feeds).run_every_way();
  for (const char* suffix : {"pir", "json", "pdmodel"}) {
    Model model = translated(text_model(ops, semantics), suffix);
    // Stock Paddle applies its own meanings.
    if (suffix != std::string_view("pir"))
      model.program->semantics =
          suffix == std::string_view("json") && semantics == "3.0" ? ir::Semantics::kFrom31 : ir::Semantics::kUpTo30;
    const std::vector<Tensor> others = with_feeds(std::move(model), feeds).run({.threads = 1});
    EXPECT_EQ(others.size(), outputs.size());
    for (size_t i = 0; i < std::min(outputs.size(), others.size()); ++i)
      EXPECT_THAT(others[i], near(outputs[i])) << "output " << i << " as ." << suffix;
  }
  return outputs;
}

}  // namespace pirogue::test
