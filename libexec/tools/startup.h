#pragma once

#include "libconvert/model/model.h"
#include "libexec/runtime/options.h"

namespace pirogue {

// Runs a startup program once, and gives the model what it wrote as those weights that no file gave.
void run_startup(const std::filesystem::path& path, const RunOptions& options, Model& model);

}  // namespace pirogue
