#include "libconvert/lower/type_inference.h"

#include "libconvert/ops/registry.h"
#include "libconvert/schema/op_table.h"

namespace pirogue {
namespace {

// The narrowest type that covers both, if there is one.
std::optional<ir::Type> common_type(ir::Type a, const ir::Type& b) {
  if (a.kind != b.kind || a.tensors.size() != b.tensors.size()) return std::nullopt;
  for (size_t i = 0; i < a.tensors.size(); ++i) {
    Shape& shape = a.tensors[i].shape;
    if (a.tensors[i].dtype != b.tensors[i].dtype || shape.size() != b.tensors[i].shape.size()) return std::nullopt;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != b.tensors[i].shape[axis]) shape[axis] = {};
    }
  }
  return a;
}

// A result that is one of several values. If they differ in rank or dtype, its declared type stays.
void choose_among(ir::Value& result, std::span<ir::Value* const> choices) {
  std::optional<ir::Type> type = choices[0]->type;
  for (const ir::Value* choice : choices) type = type ? common_type(*type, choice->type) : type;
  if (type) result.type = *type;
}

// What is not declared follows the array's own declaration.
void infer_array_op(const ir::Op& op) {
  if (op.name == "pd_op.array_length") op.results[0]->type = ir::Type::of({DType::kInt64, {1}});
  if (op.operands.empty() || !op.operands[0]->type.is_array()) return;
  const ir::Type& array = op.operands[0]->type;
  for (ir::Value* result : op.results) {
    const bool is_entry = op.name == "pd_op.array_read" || op.name.ends_with("dense") || result != op.results[0];
    if (result->type.kind == ir::Type::Kind::kNone) result->type = is_entry ? ir::Type::of(array.tensors[0]) : array;
  }
}

}  // namespace

TypeInference::State& TypeInference::state(const ir::Value& value) {
  if (states_.size() <= value.index) states_.resize(value.index + 1);
  return states_[value.index];
}

bool TypeInference::has_doubtful_operand(const ir::Op& op) {
  return std::ranges::any_of(op.operands,
                             [&](const ir::Value* value) { return value != nullptr && state(*value).is_doubtful; });
}

void TypeInference::take_declared(const ir::Value& value) {
  State& entry = state(value) = {};
  entry.item.is_list = value.type.kind == ir::Type::Kind::kList || value.type.is_array();
  for (const TensorType& tensor : value.type.tensors) entry.item.values.push_back(core::unknown(graph_, tensor));
}

bool TypeInference::lower(ir::Op& op) {
  op.problem.reset();
  try {
    const auto item_of = [&](const ir::Value& value) -> const core::Item& { return state(value).item; };
    core::Results results = core::lower(op, item_of, graph_, program_.semantics, nullptr);
    const bool is_doubtful = has_doubtful_operand(op);
    for (size_t i = 0; i < results.size(); ++i) {
      ir::Type& type = op.results[i]->type;
      type.kind = results[i].is_list          ? ir::Type::Kind::kList
                  : results[i].values.empty() ? ir::Type::Kind::kNone
                                              : ir::Type::Kind::kTensor;
      type.tensors.clear();
      for (const core::Value value : results[i].values) type.tensors.push_back(value.type());
      state(*op.results[i]) = {std::move(results[i]), is_doubtful};
    }
    return true;
  } catch (const Unsupported& error) {
    op.problem = {error.what(), true};
  } catch (const NotYetKnown&) {
    return false;
  } catch (const Error& error) {
    if (!has_doubtful_operand(op)) op.problem = {error.what(), false};
  }
  return false;
}

bool TypeInference::admit(ir::Value& argument, const ir::Value& held) {
  const bool is_declared = argument.type.kind != ir::Type::Kind::kNone;
  const std::optional<ir::Type> type = is_declared ? common_type(argument.type, held.type) : held.type;
  const bool widens = type && *type != argument.type;
  if (widens) argument.type = *type;
  take_declared(argument);
  return widens;
}

// Types only ever widen, so this ends.
void TypeInference::infer_loop(ir::Op& op) {
  const ir::Block& body = op.regions[0];
  for (size_t i = 0; i < op.results.size(); ++i) admit(*body.arguments[i], *op.operands[i + 1]);
  for (bool widened = true; std::exchange(widened, false);) {
    for (const auto& inner : body.ops) infer(*inner);
    for (size_t i = 0; i < op.results.size(); ++i) widened |= admit(*body.arguments[i], *ir::yielded(body)[i + 1]);
  }
  for (size_t i = 0; i < op.results.size(); ++i) op.results[i]->type = body.arguments[i]->type;
}

// For the ops that have no composite. All but these few keep their declared types.
void TypeInference::infer_steering(ir::Op& op) {
  if (op.name == ir::kWhileOp) return infer_loop(op);
  for (const ir::Block& region : op.regions) {
    for (const auto& inner : region.ops) infer(*inner);
  }
  if (op.name == ir::kIfOp) {
    for (size_t i = 0; i < op.results.size(); ++i)
      choose_among(*op.results[i], std::array{ir::yielded(op.regions[0])[i], ir::yielded(op.regions[1])[i]});
  } else if (op.name == "pd_op.select_input") {
    choose_among(*op.results[0], std::span(op.operands).subspan(1));
  } else if (op.name.find("array") != std::string::npos && op.signature != nullptr) {
    infer_array_op(op);
  } else if (op.name == ir::kOutputOp) {
    const ir::Type& type = op.results[0]->type = op.operands[0]->type;
    if (type.is_array() || type.kind == ir::Type::Kind::kList)
      op.problem = {
          fmt::format("the output '{}' is a list of tensors, which is not supported", op.attribute("name").text())};
  }
}

void TypeInference::infer(ir::Op& op) {
  if (op.signature == nullptr && !op.problem) op.problem.emplace();
  if (op.signature == nullptr || core::find_composite(*op.signature) == nullptr) {
    infer_steering(op);
  } else if (!(op.problem && op.problem->certain) && lower(op)) {
    return;
  }
  for (const ir::Value* result : op.results) take_declared(*result);
}

void infer_types(ir::Program& program) {
  TypeInference inference(program);
  for (const auto& op : program.body.ops) inference.infer(*op);
}

}  // namespace pirogue
