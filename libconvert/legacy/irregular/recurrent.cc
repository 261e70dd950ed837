#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// The dropout state is only an output here. It may be persistable, but is not to be updated.
void rnn(OpTranslation& op) {
  op.set_input("DropoutStateIn",
               {op.emit("full", {}, {{"shape", Ints{}}, {"dtype", DType::kUint8}, {"place", "cpu"}})});
  op.by_table();
  op.drop_output("DropoutState");
}

// One step, on the parts (i, f, o, z). Paddle 2.6 no longer has it.
void lstm_unit(OpTranslation& op) {
  ir::Value* const parts = op.emit("split_with_num", {op.input("X"), op.number(1)}, {{"num", 4}});
  const auto part = [&](int64_t index) { return op.emit("builtin.slice", {parts}, {{"index", index}}); };
  const auto gated = [&](ir::Value* gate, ir::Value* x) {
    return op.emit("multiply", {op.emit("sigmoid", {gate}), x});
  };
  ir::Value* const forget = op.emit("scale", {part(1), op.number(1.0)}, {{"bias", op.attribute("forget_bias", 0.0)}});
  ir::Value* const cell =
      op.emit("add", {gated(forget, op.input("C_prev")), gated(part(0), op.emit("tanh", {part(3)}))});
  op.set_output("C", {cell});
  op.set_output("H", {gated(part(2), op.emit("tanh", {cell}))});
}

constexpr Irregular kOps[] = {
    {"rnn", rnn},
    {"lstm_unit", lstm_unit},
};

}  // namespace

std::span<const Irregular> irregular_recurrent() { return kOps; }

}  // namespace pirogue::legacy
