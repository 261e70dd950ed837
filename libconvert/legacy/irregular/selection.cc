#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

void repeat_interleave(OpTranslation& op) {
  op.by_table(op.has_input("RepeatsTensor") ? "repeat_interleave_with_tensor_index" : "repeat_interleave");
}

// Paddle's unique gives no counts unless it sorts.
void unique_with_counts(OpTranslation& op) {
  op.set_attribute("return_inverse", true);
  op.by_table();
  ir::Value* const groups = op.output("Index");
  ir::Value* const counts = op.emit("bincount", {groups, nullptr, op.number(0)});
  op.set_output("Count", {op.emit("cast", {counts}, {{"dtype", groups->type.tensor().dtype}})});
}

constexpr Irregular kOps[] = {
    {"repeat_interleave", repeat_interleave},
    {"unique_with_counts", unique_with_counts},
};

}  // namespace

std::span<const Irregular> irregular_selection() { return kOps; }

}  // namespace pirogue::legacy
