#pragma once

#include <filesystem>
#include <optional>

#include "libexec/tools/compare.h"

namespace pirogue {

struct DiffOptions {
  bool structure_only = false;
  std::optional<double> relative;  // without either, weights must be equal, and tensor files are within the usual
  std::optional<double> absolute;
};

// What `diff` has to say of two programs or two tensor files: nothing if they are alike.
std::vector<std::string> file_differences(const std::filesystem::path& a, const std::filesystem::path& b,
                                          const DiffOptions& options);

}  // namespace pirogue
