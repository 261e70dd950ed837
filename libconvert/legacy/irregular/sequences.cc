// Ops on sequences that Paddle 3 has only in parts, or takes in one form only.
#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

void embed_and_pool(OpTranslation& op) {
  op.expect("combiner", "sum");
  const ir::Attributes lookup{{"padding_idx", op.attribute("padding_idx", -1)},
                              {"sparse", op.attribute("is_sparse", false)}};
  ir::Value* const rows = op.emit("embedding", {op.input("Ids"), op.input("W")}, lookup);
  ir::Value* const sums = op.emit("sequence_pool", {rows}, {{"pooltype", "SUM"}});
  op.set_output("Out", {op.emit("flatten", {sums}, {{"start_axis", 1}, {"stop_axis", -1}})});
}

// The inputs after the first have one row for each of its sequences.
void expand_into_dense_layer(OpTranslation& op) {
  const std::string activation = op.attribute("fc_activation", "identity").text();
  if (activation != "identity" && activation != "relu" && activation != "sigmoid" && activation != "tanh")
    throw Unsupported("the activation '{}' is not supported", activation);
  ir::Value* const sequences = op.input("X");
  std::vector<ir::Value*> parts = op.take_input("X");
  for (size_t i = 1; i < parts.size(); ++i) parts[i] = op.emit("sequence_expand", {parts[i], sequences});
  ir::Value* const joined = op.emit("concat", {op.emit("builtin.combine", parts), op.number(1)});
  ir::Value* y = op.emit("matmul", {joined, op.input("FCWeight")});
  if (op.has_input("FCBias")) y = op.emit("add", {y, op.input("FCBias")});
  op.set_output("Out", {activation == "identity" ? y : op.emit(activation, {y})});
}

// Paddle 3 fails unless there is both a `y` and a `target_lod`, although it then reads only `y`.
void lod_reset(OpTranslation& op) {
  const Ints offsets = op.attribute("target_lod", Ints{}).ints();
  if (!op.has_input("Y")) {
    const ir::Attributes listed{{"shape", Ints{std::ssize(offsets)}}, {"dtype", DType::kInt32}, {"values", offsets}};
    op.set_input("Y", {op.emit("assign_value", {}, listed)});
  }
  if (offsets.empty()) op.set_attribute("target_lod", Ints{0});
  op.by_table();
}

constexpr Irregular kOps[] = {
    {"lod_reset", lod_reset},
    {"fused_embedding_seq_pool", embed_and_pool},
    {"fusion_seqexpand_concat_fc", expand_into_dense_layer},
};

}  // namespace

std::span<const Irregular> irregular_sequences() { return kOps; }

}  // namespace pirogue::legacy
