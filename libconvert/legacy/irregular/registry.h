// The legacy ops that need more than their row of the op table.
#pragma once

#include "libconvert/legacy/op_translation.h"

namespace pirogue::legacy {

// Each file gives its own through a function, which registry.cc lists.
struct Irregular {
  std::string_view type;  // which some row must list
  void (*translate)(OpTranslation&);
};

// Translates any op that the table lists. `version` is the file's.
void translate_listed_op(OpTranslation& op, int64_t version);

inline int64_t rank_of(const ir::Value* value) { return value->type.tensor().rank(); }

}  // namespace pirogue::legacy
