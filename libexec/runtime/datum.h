// What a running program holds for its values.
#pragma once

#include <memory>

#include "libconvert/core/graph.h"

namespace pirogue {

// A tensor with its sequence offsets, if it has any: an int64 vector for each level, the outermost first.
struct LodTensor {
  Tensor tensor;
  std::vector<Tensor> lod;
};

// A constant goes from one segment to the next as its recipe, so that it is still folded and packed there.
struct Recipe {
  std::shared_ptr<const core::Graph> graph;
  core::Value value;
  Tensor tensor;  // once it has been needed
};

// A tensor, or else a recipe. An entry of an array that was never written is neither.
struct Held {
  Tensor tensor;
  std::shared_ptr<Recipe> recipe;

  bool is_set() const { return recipe != nullptr || tensor.data() != nullptr; }
};

// A tensor, a list or array of them, or nothing.
struct Datum {
  struct Entry {
    Held held;
    std::vector<Held> lod;
  };

  absl::InlinedVector<Entry, 1> entries;
  bool is_list = false;
  std::string_view unset_variable;  // for errors, if it is nothing because no op wrote that
};

// Visits each tensor, and then its offsets.
template <typename AnyDatum, typename Visit>
void for_each_held(AnyDatum& datum, Visit visit) {
  for (auto& entry : datum.entries) {
    visit(entry.held);
    for (auto& level : entry.lod) visit(level);
  }
}

inline void require_set(const Datum& datum) {
  require(datum.unset_variable.empty(), "no op that ran has written the variable '{}'", datum.unset_variable);
}

}  // namespace pirogue
