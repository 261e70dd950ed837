// Finding a model's files.
#pragma once

#include <filesystem>
#include <optional>

#include "libconvert/formats/weights.h"

namespace pirogue {

// The path itself, or the one program in that folder.
std::filesystem::path find_program(const std::filesystem::path& path);

// The file, or folder of files, that goes with a program when the user names none.
std::optional<std::filesystem::path> find_weights(const std::filesystem::path& program,
                                                  const ParameterTypes& parameters);

}  // namespace pirogue
