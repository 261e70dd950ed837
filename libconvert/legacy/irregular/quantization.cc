#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// Some of these ops are in inference mode unless they say otherwise, and some in training mode.
bool trains(const OpTranslation& op) { return !op.attribute("is_test", op.type() == "quantize_linear").flag(); }

// In inference the statistics behind a scale stay as they are.
void keep_statistics(OpTranslation& op) {
  const bool has_state = op.has_input("InState");
  op.by_table();
  if (!trains(op)) op.drop_output("OutScales");
  if (trains(op) && has_state) return;
  op.drop_output("OutState");
  op.drop_output("OutAccum");
}

// In training it reads the window of earlier scales from its own result, which the PIR op has no operand for.
void range_abs_max(OpTranslation& op) {
  if (trains(op) && op.has_input("InScales")) return op.by_table("legacy.fake_quantize_range_abs_max");
  op.take_input("InScales");
  keep_statistics(op);
}

// Before 3.0 the range followed from the bit length.
void quantize_linear(OpTranslation& op) {
  const int64_t bits = op.attribute("bit_length", 8).integer();
  require(bits >= 1 && bits <= 16, "cannot quantise to {} bits", bits);
  const int half = 1 << (bits - 1);
  op.set_attribute("qmin", op.attribute("qmin", -half));
  op.set_attribute("qmax", op.attribute("qmax", half - 1));
  if (const ir::Attribute rate = op.attribute("moving_rate", 0.9); trains(op) && std::abs(rate.real() - 0.9) > 1e-7)
    throw Unsupported("'moving_rate' = {} is not supported", rate);
  keep_statistics(op);
}

// Paddle 3.3 does not run the PIR op correctly, so its result is spelled out.
void dequantize_linear(OpTranslation& op) {
  ir::Value* const levels = op.input("X");
  ir::Value* const scale = op.input("Scale");
  op.set_attribute("is_test", true);  // it has no statistics to update
  quantize_linear(op);
  if (op.attribute("only_observer", false).flag()) {
    op.output("Y") = op.emit("assign", {levels});
    return;
  }
  Ints shape(rank_of(levels), 1);
  const int64_t axis = op.attribute("quant_axis", 0).integer();
  if (axis >= 0) shape[checked_axis(axis, rank_of(levels))] = -1;
  const DType dtype = scale->type.tensor().dtype;
  ir::Value* const scaled =
      op.emit("multiply", {op.emit("cast", {levels}, {{"dtype", dtype}}), op.emit("reshape", {scale, op.ints(shape)})});
  ir::Value* const top =
      op.emit("full", {}, {{"shape", Ints{}}, {"value", op.attribute("qmax", 0)}, {"dtype", dtype}, {"place", "cpu"}});
  op.output("Y") = op.emit("divide", {scaled, top});
}

constexpr Irregular kOps[] = {
    {"quantize_linear", quantize_linear},
    {"dequantize_linear", dequantize_linear},
    {"fake_quantize_moving_average_abs_max", keep_statistics},
    {"fake_quantize_dequantize_moving_average_abs_max", keep_statistics},
    {"fake_quantize_range_abs_max", range_abs_max},
    {"moving_average_abs_max_scale", keep_statistics},
};

}  // namespace

std::span<const Irregular> irregular_quantization() { return kOps; }

}  // namespace pirogue::legacy
