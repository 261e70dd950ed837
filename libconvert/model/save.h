#pragma once

#include <filesystem>

#include "libconvert/base/output_files.h"
#include "libconvert/model/model.h"

namespace pirogue {

// Stages a model's weights, if it has them, beside a program that is to be written, and protects the model's own files.
// A weights file that belongs to the source or to another program is never changed: it is left if it serves as it
// stands, and otherwise this throws.
void save_weights(const Model& model, const std::filesystem::path& program_path, OutputFiles& files);

}  // namespace pirogue
