// NumPy's .npy and .npz files.
#pragma once

#include <filesystem>

#include "libconvert/base/output_files.h"
#include "libconvert/base/tensor.h"

namespace pirogue {

// Recognised by content. The one array of a .npy file has an empty name.
NamedTensors read_tensors(const std::filesystem::path& path);

// The same tensors always give the same bytes.
void write_npz(const NamedTensors& tensors, const std::filesystem::path& path, OutputFiles& files);

}  // namespace pirogue
