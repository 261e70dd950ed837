#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// In inference the statistics behind a scale stay as they are.
void keep_statistics(OpTranslation& op) {
  op.by_table();
  for (const std::string_view slot : {"OutScales", "OutState", "OutAccum"}) op.drop_output(slot);
}

// Before 3.0 the range followed from the bit length.
void quantize_linear(OpTranslation& op) {
  const int64_t bits = op.attribute("bit_length", 8).integer();
  require(bits >= 1 && bits <= 16, "cannot quantise to {} bits", bits);
  const int half = 1 << (bits - 1);
  op.set_attribute("qmin", op.attribute("qmin", -half));
  op.set_attribute("qmax", op.attribute("qmax", half - 1));
  keep_statistics(op);
}

// Paddle 3.3 does not run the PIR op correctly, so its result is spelled out.
void dequantize_linear(OpTranslation& op) {
  ir::Value* const levels = op.input("X");
  ir::Value* const scale = op.input("Scale");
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
    {"fake_quantize_range_abs_max", keep_statistics},
    {"moving_average_abs_max_scale", keep_statistics},
};

}  // namespace

std::span<const Irregular> irregular_quantization() { return kOps; }

}  // namespace pirogue::legacy
