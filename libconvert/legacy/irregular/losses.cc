#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

ir::Value* affine(OpTranslation& op, ir::Value* x, double factor, double shift) {
  return op.emit("scale", {x, op.number(factor)}, {{"bias", shift}});
}

// It takes probabilities, and labels that may lack the last axis.
void cross_entropy(OpTranslation& op) {
  op.set_attribute("use_softmax", false);
  const bool lacks_axis = rank_of(op.input("Label")) < rank_of(op.input("X"));
  if (lacks_axis) op.input("Label") = op.emit("unsqueeze", {op.input("Label"), op.ints({-1})});
  op.by_table();
  if (lacks_axis) op.output("Y") = op.emit("squeeze", {op.output("Y"), op.ints({-1})});
}

// Before 3.0 `pos_weight` weighed softplus(-|x|), and since then softplus(-x). Its excess over 1 is scaled to match.
void sigmoid_cross_entropy(OpTranslation& op) {
  if (op.has_input("pos_weight") && !op.attribute("saved_by_paddle3", false).flag()) {
    ir::Value* depth = op.emit("relu", {affine(op, op.input("X"), -1, 0)});
    ir::Value* share =
        op.emit("divide", {op.emit("logsigmoid", {depth}), op.emit("logsigmoid", {affine(op, depth, -1, 0)})});
    op.input("pos_weight") = affine(op, op.emit("multiply", {affine(op, op.input("pos_weight"), 1, -1), share}), 1, 1);
  }
  op.by_table();
}

// The cross-entropy of the difference. Any of the three may lack the last axis.
void rank_loss(OpTranslation& op) {
  ir::Value* shape = op.emit("shape", {op.input("Label")});
  const auto take = [&](std::string_view slot) {
    ir::Value* scores = op.emit("reshape", {op.input(slot), shape});
    op.take_input(slot);
    return scores;
  };
  op.set_input("X", {op.emit("subtract", {take("Left"), take("Right")})});
  op.by_table();
}

// Twice the Huber loss of what the margin lacks of 1.
void modified_huber_loss(OpTranslation& op) {
  ir::Value* margin = op.emit("multiply", {op.input("X"), affine(op, op.input("Y"), 2, -1)});
  op.input("X") = margin;
  op.input("Y") = op.emit("add", {margin, op.emit("relu", {affine(op, margin, -1, 1)})});
  op.set_attribute("delta", 2.0);
  op.by_table();
  op.output("Out") = affine(op, op.output("Out"), 2, 0);
  op.set_output("IntermediateVal", {margin});
}

constexpr Irregular kOps[] = {
    {"cross_entropy", cross_entropy},
    {"cross_entropy2", cross_entropy},
    {"sigmoid_cross_entropy_with_logits", sigmoid_cross_entropy},
    {"rank_loss", rank_loss},
    {"modified_huber_loss", modified_huber_loss},
};

}  // namespace

std::span<const Irregular> irregular_losses() { return kOps; }

}  // namespace pirogue::legacy
