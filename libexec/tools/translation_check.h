#pragma once

#include "libconvert/model/model.h"
#include "libexec/runtime/options.h"
#include "libexec/tools/compare.h"
#include "libexec/tools/feeds.h"

namespace pirogue {

// Runs a model and its translation, as read back from `written`, on the same feeds. Gives a line for each output that
// differs.
std::vector<std::string> translation_differences(const Model& source, const std::filesystem::path& path,
                                                 std::string_view written, const Feeds& feeds, RunOptions options,
                                                 Tolerance tolerance);

}  // namespace pirogue
