#pragma once

#include "libconvert/model/model.h"
#include "libconvert/schema/releases.h"

namespace pirogue {

// By the suffix.
Format format_for(const std::filesystem::path& path);

// From the word after --target, or from none.
Target target_for(Format format, std::string_view name);

// What a file of that format holds for the model, whose program is rewritten for the target on the way. Throws, naming
// all the ops at fault and a target that would do, if it cannot be.
std::string write_program(Model& model, Format format, const Target& target);

}  // namespace pirogue
