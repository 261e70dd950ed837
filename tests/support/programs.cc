#include "tests/support/programs.h"

#include "libconvert/ir/cut.h"
#include "libconvert/legacy/translator.h"
#include "libconvert/lower/type_inference.h"
#include "libexec/runtime/session.h"
#include "libexec/tools/stages.h"

namespace pirogue::test {
namespace {

bool is_offsets(std::string_view name) { return name.find(".lod") != std::string_view::npos; }

std::vector<LodTensor> session_inputs(const TestProgram& program) {
  std::vector<LodTensor> inputs;
  for (const ir::Value* input : needed_inputs(*program.model.program)) {
    std::vector<Tensor>& lod = inputs.emplace_back(LodTensor{*find_named(program.feeds, input->name)}).lod;
    while (const Tensor* level = find_named(program.feeds, fmt::format("{}.lod{}", input->name, lod.size())))
      lod.push_back(*level);
  }
  return inputs;
}

// Feeds the offsets that follow entry `place` of `given` as those of that input.
void feed_offsets(TestProgram& program, const std::string& input, const NamedTensors& given, size_t place) {
  for (size_t next = place + 1; next < given.size() && is_offsets(given[next].first); ++next)
    program.feeds.emplace_back(fmt::format("{}.lod{}", input, next - place - 1), given[next].second);
}

ir::Value* constant_operand(TestProgram& program, const Field& field, const ir::Attribute& value) {
  if (field.type == FieldType::kInts) return program.ints(value.ints());
  return program.op(
      "full", {},
      {{"shape", Ints{1}}, {"value", value}, {"dtype", value.is<double>() ? DType::kFloat64 : DType::kInt64}});
}

}  // namespace

TestProgram::TestProgram()
    : model{.path = "test", .program = std::make_unique<ir::Program>(), .weights_path = "test"} {}

ir::Value* TestProgram::input(const Tensor& feed) {
  feeds.emplace_back(fmt::format("x{}", feeds.size()), feed);
  return model.program->append_input(feeds.back().first, ir::Type::of({feed.dtype(), Shape(feed.shape().size())}))
      .results[0];
}

ir::Value* TestProgram::parameter(const Tensor& value) {
  const std::string name = fmt::format("w{}", model.weights.size());
  model.weights[name] = {value, {}};
  ir::Value* result = op(ir::kParameterOp, {}, {{"parameter_name", name}});
  result->name = name;
  result->type = ir::Type::of(value.type());
  return result;
}

ir::Value* TestProgram::ints(const Ints& values) { return op("full_int_array", {}, {{"value", values}}); }

ir::Value* TestProgram::op(std::string_view name, std::vector<ir::Value*> operands, ir::Attributes attributes) {
  operands.resize(std::max(operands.size(), find_signature(name)->operands.size()));
  return model.program->append(model.program->body, name, std::move(operands), std::move(attributes)).results[0];
}

void TestProgram::output(ir::Value* value) {
  model.program->append_output(fmt::format("y{}", model.program->ops_named(ir::kOutputOp).size()), value);
}

std::vector<Tensor> TestProgram::run(const RunOptions& options) const {
  infer_types(*model.program);
  std::vector<Tensor> outputs;
  for (const auto& [name, value] : Session(model, options).run(session_inputs(*this))) outputs.push_back(value);
  return outputs;
}

std::vector<Tensor> TestProgram::run_every_way(double tolerance) const {
  std::vector<Tensor> outputs = run({.threads = 2});
  for (const RunOptions& options :
       {RunOptions{.threads = 1, .optimize = false}, RunOptions{.threads = 1, .ranks = 3}}) {
    const std::vector<Tensor> others = run(options);
    for (size_t i = 0; i < outputs.size(); ++i) {
      EXPECT_THAT(others[i], near(outputs[i], tolerance))
          << "output " << i << (options.optimize ? " on a mesh" : " unoptimised");
    }
  }
  return outputs;
}

std::string TestProgram::dump(std::string_view pass, const RunOptions& options) const {
  infer_types(*model.program);
  return to_text(list_stage(Session(model, options).trace(session_inputs(*this), Trace::Extent::kCompile), pass, 0));
}

std::vector<Tensor> run_op(std::string_view name, const NamedTensors& operands, const ir::Attributes& attributes,
                           ir::Semantics semantics) {
  TestProgram program;
  program.model.program->semantics = semantics;
  std::vector<ir::Value*> values;
  for (const Field& field : find_signature(name)->operands) {
    std::vector<ir::Value*> given;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].first != field.name) continue;
      given.push_back(program.input(operands[i].second));
      given.back()->type = ir::Type::of(operands[i].second.type());
      feed_offsets(program, given.back()->name, operands, i);
    }
    const ir::Attribute* constant = find_named(attributes, field.name);
    if (constant == nullptr && field.fallback) constant = &*field.fallback;
    if (given.empty()) {
      values.push_back(constant != nullptr ? constant_operand(program, field, *constant) : nullptr);
    } else {
      values.push_back(field.is_list || given.size() > 1 ? program.op("builtin.combine", given) : given[0]);
    }
  }
  program.op(name, values, attributes);
  const ir::Op& op = *program.model.program->body.ops.back();
  infer_types(*program.model.program);
  for (ir::Value* result : op.results) {
    if (result->type.kind == ir::Type::Kind::kNone && !op.problem) continue;
    if (result->type.kind != ir::Type::Kind::kList) {
      program.output(result);
      continue;
    }
    for (int64_t i = 0; i < std::ssize(result->type.tensors); ++i)
      program.output(program.op("builtin.slice", {result}, {{"index", i}}));
  }
  return program.run_every_way();
}

std::vector<Tensor> run_legacy_op(const std::string& type, const NamedTensors& inputs, const ir::Attributes& attributes,
                                  const std::vector<std::string>& outputs) {
  TestProgram program;
  legacy::Block block;
  legacy::Op op{.source = {type, 0, 0}, .attributes = attributes};
  const auto declare = [&](legacy::Slots& slots, const std::string& slot, const TensorType& declared) {
    if (find_named(slots, slot) == nullptr) slots.push_back({slot, {}});
    block.variables.push_back({fmt::format("v{}", block.variables.size()), ir::Type::of(declared)});
    return find_named(slots, slot)->emplace_back(block.variables.back().name);
  };
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (is_offsets(inputs[i].first)) continue;
    const std::string name = declare(op.inputs, inputs[i].first, inputs[i].second.type());
    program.feeds.emplace_back(name, inputs[i].second);
    feed_offsets(program, name, inputs, i);
  }
  std::vector<std::string> fetched;
  fetched.reserve(outputs.size());
  for (const std::string& slot : outputs) fetched.push_back(declare(op.outputs, slot, {}));
  block.ops = {op};
  legacy::translate({{block}, 2006002}, *program.model.program);
  ir::set_outputs(*program.model.program, fetched);
  return program.run_every_way();
}

}  // namespace pirogue::test
