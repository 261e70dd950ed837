#pragma once

#include <filesystem>

#include "libconvert/base/output_files.h"
#include "libconvert/model/model.h"

namespace pirogue {

// Stages the program at `path` as PIR JSON, and its weights, if it has them, beside it. A weights file that belongs to
// the source or to another program is never changed: it is left if it serves as it stands, and otherwise this throws.
void save_model(const Model& model, const std::filesystem::path& path, OutputFiles& files);

}  // namespace pirogue
