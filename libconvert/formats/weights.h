// Paddle's weights files: records back to back, with no names, in the byte order of the parameters' names.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "libconvert/base/tensor.h"

namespace pirogue {

struct Weight {
  Tensor tensor;            // in the mapped file
  std::string_view record;  // all that the file holds for it
};

using Weights = std::map<std::string, Weight, std::less<>>;
using ParameterTypes = std::map<std::string, TensorType>;

// From one file, or from a folder with a file per parameter. Throws unless they are just the weights that `declared`
// describes.
Weights read_weights(const std::filesystem::path& path, const ParameterTypes& declared);

// The pieces of a file that holds the declared parameters.
std::vector<std::string_view> weights_file(const Weights& weights, const ParameterTypes& declared);

}  // namespace pirogue
