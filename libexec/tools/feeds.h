// From what the user gives with --feed to the tensors that a Session takes.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "libconvert/ir/program.h"
#include "libexec/runtime/datum.h"

namespace pirogue {

class Feeds {
 public:
  explicit Feeds(const ir::Program& program) : program_(&program) {}

  // NAME=FILE.npy, NAME=[[1,2],[3,4]], FILE.npz, FILE.npy for a single input, or "random". The sequence offsets of x
  // are x.lod0, x.lod1, ...
  void add(const std::string& spec);
  void add_file(const std::filesystem::path& path);
  // Whatever is not given will be generated.
  void allow_random() { random_ = true; }

  const std::vector<std::filesystem::path>& files() const { return files_; }

  // A tensor for each of needed_inputs().
  std::vector<LodTensor> tensors(uint64_t seed) const;

 private:
  struct Feed {
    Tensor tensor;
    std::string origin;
  };

  void add_tensor(const std::string& name, const Tensor& tensor, const std::string& origin);
  // The input and level that a name like "x.lod0" stands for, unless an input has that very name.
  std::optional<std::pair<std::string, size_t>> as_offsets(const std::string& name) const;
  std::vector<Tensor> offsets_of(const std::string& name, const Tensor& tensor) const;
  NamedTensors read(const std::filesystem::path& path);

  const ir::Program* program_;
  std::vector<std::pair<std::string, Feed>> feeds_;
  std::map<std::pair<std::string, size_t>, Feed> offsets_;  // by input and level
  std::vector<std::filesystem::path> files_;
  bool random_ = false;
};

// The .npz files of a folder, in the order of their names.
std::vector<std::filesystem::path> list_batches(const std::filesystem::path& folder);

// NAME=[1,3,48,320], where -1 leaves a size open.
std::pair<std::string, Shape> parse_shape_option(const std::string& spec);

}  // namespace pirogue
