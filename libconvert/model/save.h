#pragma once

#include <filesystem>

#include "libconvert/base/output_files.h"
#include "libconvert/model/model.h"

namespace pirogue {

// Stages `program` at `path`, and the weights of the model that it was written from, if it has them, beside it. A
// weights file that belongs to the source or to another program is never changed: it is left if it serves as it stands,
// and otherwise this throws.
void save_model(const Model& model, std::string_view program, const std::filesystem::path& path, OutputFiles& files);

}  // namespace pirogue
