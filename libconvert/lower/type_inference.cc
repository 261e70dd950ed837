#include "libconvert/lower/type_inference.h"

namespace pirogue {

bool TypeInference::lower(ir::Op& op) {
  if (op.signature == nullptr && !op.problem) op.problem.emplace();
  if (op.problem && op.problem->certain) return false;
  op.problem.reset();
  try {
    lowering_.lower(op);
    return true;
  } catch (const Unsupported& error) {
    op.problem = {error.what(), true};
  } catch (const NotYetKnown&) {
    return false;
  } catch (const Error& error) {
    const auto is_doubtful = [&](const ir::Value* value) { return value != nullptr && doubtful_[value->index]; };
    if (std::ranges::none_of(op.operands, is_doubtful)) op.problem = {error.what(), false};
  }
  return false;
}

void TypeInference::infer(ir::Op& op) {
  for (const std::vector<ir::Value*>* values : {&op.operands, &op.results}) {
    for (const ir::Value* value : *values) {
      if (value != nullptr && doubtful_.size() <= value->index) doubtful_.resize(value->index + 1, true);
    }
  }
  const bool lowered = lower(op);
  const bool doubtful = !lowered || std::ranges::any_of(op.operands, [&](const ir::Value* value) {
    return value != nullptr && doubtful_[value->index];
  });
  for (ir::Value* result : op.results) {
    core::Item& item = lowering_[*result];
    ir::Type& type = result->type;
    doubtful_[result->index] = doubtful;
    if (lowered) {
      type = {item.is_list          ? ir::Type::Kind::kList
              : item.values.empty() ? ir::Type::Kind::kNone
                                    : ir::Type::Kind::kTensor,
              {}};
      for (const core::Value value : item.values) type.tensors.push_back(value.type());
    } else {
      item = {};
      item.is_list = type.kind == ir::Type::Kind::kList;
      for (const TensorType& tensor : type.tensors) item.values.push_back(core::unknown(graph_, tensor));
    }
  }
}

void infer_types(ir::Program& program) {
  TypeInference inference(program);
  ir::walk(program.body, [&](ir::Op& op) { inference.infer(op); });
}

}  // namespace pirogue
