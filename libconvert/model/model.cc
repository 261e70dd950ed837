#include "libconvert/model/model.h"

#include "libconvert/base/mapped_file.h"
#include "libconvert/formats/file_kind.h"
#include "libconvert/formats/pir_json.h"
#include "libconvert/formats/pir_text.h"
#include "libconvert/ir/cut.h"
#include "libconvert/ir/merge_branches.h"
#include "libconvert/ir/normalize.h"
#include "libconvert/ir/prune.h"
#include "libconvert/ir/verify.h"
#include "libconvert/legacy/translator.h"
#include "libconvert/lower/type_inference.h"
#include "libconvert/model/model_files.h"

namespace pirogue {
namespace {

void read_program(std::string_view bytes, Model& model) {
  const FileKind kind = sniff(bytes);
  if (kind == FileKind::kJson || kind == FileKind::kTextProgram) {
    model.format = kind == FileKind::kJson ? Format::kJson : Format::kText;
    model.version = (kind == FileKind::kJson ? read_pir_json : read_pir_text)(bytes, *model.program);
    ir::walk(model.program->body, [&](const ir::Op& op) { model.file_ops.push_back(op.source); });
    ir::normalize(*model.program);
    return infer_types(*model.program);
  }
  if (kind != FileKind::kLegacyProgram) throw wrong_kind(kind, "a Paddle program");
  legacy::Program source = legacy::parse(bytes);
  model.version = source.version;
  for (const legacy::Block& block : source.blocks) {
    for (const legacy::Op& op : block.ops) model.file_ops.push_back(op.source);
  }
  legacy::translate(std::move(source), *model.program);
  ir::merge_branches(*model.program);
}

void fix_shape(ir::Value& input, const Shape& shape) {
  const Shape declared = input.type.tensor().shape;
  require(may_equal(declared, shape), "input '{}' has the shape {}, which --shape cannot make {}", input.name, declared,
          shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis].known()) input.type.tensors[0].shape[axis] = shape[axis];
  }
}

// A parameter may be declared with sizes that only its record gives.
bool adopt_stored_types(const Model& model) {
  bool changed = false;
  for (const ir::Op* op : model.program->ops_named(ir::kParameterOp)) {
    const auto weight = model.weights.find(op->results[0]->name);
    if (weight == model.weights.end() || is_known(op->results[0]->type.tensor().shape)) continue;
    op->results[0]->type = ir::Type::of(weight->second.tensor.type());
    changed = true;
  }
  return changed;
}

}  // namespace

ParameterTypes stored_parameters(const ir::Program& program) {
  ParameterTypes types;
  for (const ir::Op* op : program.ops_named(ir::kParameterOp)) {
    const ir::Value& value = *op->results[0];
    if (op->attribute("persistable").flag() && value.type.is_tensor()) {
      types.emplace(op->attribute("parameter_name").text(), value.type.tensor());
    }
  }
  return types;
}

ir::Value& find_input(const ir::Program& program, std::string_view name) {
  std::vector<std::string> known;
  for (const ir::Op* op : program.ops_named(ir::kInputOp)) {
    if (op->results[0]->name == name) return *op->results[0];
    known.push_back(fmt::format("'{}'", op->results[0]->name));
  }
  require(!known.empty(), "the program has no input named '{}', nor any other", name);
  throw Error("the program has no input named '{}'; it takes {}", name, fmt::join(known, ", "));
}

std::vector<std::filesystem::path> Model::files() const {
  std::vector<std::filesystem::path> paths = other_files;
  paths.push_back(path);
  for (const auto& weights_file : {weights_path, find_weights(path, stored_parameters)}) {
    if (!weights_file) continue;
    if (!std::filesystem::is_directory(*weights_file)) {
      paths.push_back(*weights_file);
      continue;
    }
    for (const auto& [name, type] : stored_parameters) paths.push_back(*weights_file / name);
  }
  return paths;
}

Model read_model(const std::filesystem::path& path, std::string_view bytes) {
  Model model{.path = path, .program = std::make_unique<ir::Program>()};
  within(path.string(), [&] {
    read_program(bytes, model);
    ir::verify(*model.program);
    model.stored_parameters = stored_parameters(*model.program);
  });
  return model;
}

Model load_model(const ModelRequest& request) {
  const std::filesystem::path path = find_program(request.path);
  Model model = read_model(path, MappedFile(path).bytes());
  ir::Program& program = *model.program;
  within(path.string(), [&] {
    if (!request.fetch.empty()) ir::set_outputs(program, request.fetch);
    const bool stays_whole =
        (request.keep_unneeded_ops && request.fetch.empty()) || program.ops_named(ir::kOutputOp).empty();
    if (!stays_whole) ir::remove_dead_ops(program);
    ir::verify(program);
  });

  if (request.skip_weights) return model;
  model.weights_path = !request.params.empty() ? request.params : find_weights(model.path, model.stored_parameters);
  if (model.weights_path) model.weights = read_weights(*model.weights_path, model.stored_parameters);
  for (const auto& [name, shape] : request.shapes) fix_shape(find_input(program, name), shape);
  if (adopt_stored_types(model) || !request.shapes.empty()) infer_types(program);
  return model;
}

}  // namespace pirogue
