#include "libconvert/legacy/irregular/registry.h"

#include <unordered_map>

namespace pirogue::legacy {

std::span<const Irregular> irregular_arrays();
std::span<const Irregular> irregular_detection();
std::span<const Irregular> irregular_images();
std::span<const Irregular> irregular_losses();
std::span<const Irregular> irregular_math();
std::span<const Irregular> irregular_matrices();
std::span<const Irregular> irregular_quantization();
std::span<const Irregular> irregular_random();
std::span<const Irregular> irregular_recurrent();
std::span<const Irregular> irregular_selection();
std::span<const Irregular> irregular_sequences();
std::span<const Irregular> irregular_tensors();

namespace {

const Irregular* find_irregular(std::string_view type) {
  static const auto kByType = [] {
    std::unordered_map<std::string_view, const Irregular*> by_type;
    for (const std::span<const Irregular> family :
         {irregular_arrays(), irregular_detection(), irregular_images(), irregular_losses(), irregular_math(),
          irregular_matrices(), irregular_quantization(), irregular_random(), irregular_recurrent(),
          irregular_selection(), irregular_sequences(), irregular_tensors()}) {
      for (const Irregular& op : family) by_type[op.type] = &op;
    }
    return by_type;
  }();
  const auto found = kByType.find(type);
  return found == kByType.end() ? nullptr : found->second;
}

// Before 2.5 there were no 0-d tensors: an op gave shape [1] in their place, and the ops after it count on that.
// `mean` gives a loss, which is left as Paddle gives it now.
void keep_one_dimension(OpTranslation& op) {
  if (find_named(op.outputs(), "Out") == nullptr || !op.output("Out")->type.is_tensor()) return;
  if (rank_of(op.output("Out")) == 0 && op.declared_output("Out").tensor().rank() == 1) {
    op.output("Out") = op.emit("reshape", {op.output("Out"), op.ints({1})});
  }
}

// Such a loss still counts as [1] where its rank decides the result's.
void give_one_dimension(OpTranslation& op) {
  constexpr std::array<std::string_view, 8> kCountAxes{"concat", "stack", "unsqueeze", "unsqueeze2",
                                                       "expand", "tile",  "gather",    "split"};
  if (std::ranges::count(kCountAxes, op.type()) == 0 || !op.has_input("X")) return;
  std::vector<ir::Value*> operands = op.take_input("X");
  for (ir::Value*& x : operands) {
    if (x->type.is_tensor() && rank_of(x) == 0) x = op.emit("reshape", {x, op.ints({1})});
  }
  op.set_input("X", operands);
}

}  // namespace

void translate_listed_op(OpTranslation& op, int64_t version) {
  constexpr int64_t kFirstWithScalars = 2005000;
  if (version > 0 && version < kFirstWithScalars) give_one_dimension(op);
  // A few ops changed their meaning in 3.0, to the one that their row has.
  constexpr int64_t kPaddle3 = 3000000;
  if (version >= kPaddle3) op.set_attribute("saved_by_paddle3", true);
  if (const Irregular* irregular = find_irregular(op.type())) {
    irregular->translate(op);
  } else {
    op.by_table();
  }
  if (version < kFirstWithScalars && op.type() != "mean") keep_one_dimension(op);
}

}  // namespace pirogue::legacy
