#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// With no Index to give, the op marks a batch without detections by [[-1]]. So a row of -1 is added and all but a
// column cut off in that case. The sizes say which case it is, so in the other these ops fold away and the offsets
// stay.
void multiclass_nms(OpTranslation& op) {
  op.by_table();
  if (op.has_output("Index")) return;
  ir::Value*& found = op.output("Out");
  constexpr int64_t kColumns = 6;
  const auto clip = [&](ir::Value* x, int64_t low, int64_t high) {
    return op.emit("clip", {x, op.number(low), op.number(high)});
  };
  ir::Value* const count = op.emit("reshape", {op.emit("numel", {found}), op.ints({1})});
  ir::Value* const added_rows = clip(op.emit("subtract", {op.number(1), count}), 0, 1);
  ir::Value* const shape = op.emit("builtin.combine", {added_rows, op.number(kColumns)});
  ir::Value* const mark =
      op.emit("full_with_tensor", {op.number(-1.0), shape}, {{"dtype", found->type.tensor().dtype}});
  found = op.emit("concat", {op.emit("builtin.combine", {found, mark}), op.number(0)});
  found =
      op.emit("slice", {found, op.ints({0}), clip(count, 1, kColumns)}, {{"axes", Ints{1}}, {"infer_flags", Ints{-1}}});
}

constexpr Irregular kOps[] = {
    {"multiclass_nms", multiclass_nms},
    {"multiclass_nms2", multiclass_nms},
};

}  // namespace

std::span<const Irregular> irregular_detection() { return kOps; }

}  // namespace pirogue::legacy
