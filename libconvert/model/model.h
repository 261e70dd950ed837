#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "libconvert/formats/weights.h"
#include "libconvert/ir/program.h"

namespace pirogue {

struct ModelRequest {
  std::filesystem::path path;    // a program, or its folder
  std::filesystem::path params;  // empty to look beside the program
  std::vector<std::string> fetch;
  std::vector<std::pair<std::string, Shape>> shapes;  // of inputs
  bool keep_unneeded_ops = false;                     // unless `fetch` cuts the program
  bool skip_weights = false;
};

enum class Format : uint8_t { kLegacy, kJson, kText };

// A saved program in our IR, typed and cut to the outputs asked for, and its weights if it has any.
struct Model {
  std::filesystem::path path;
  Format format = Format::kLegacy;
  int64_t version = 0;
  std::unique_ptr<ir::Program> program;
  std::vector<ir::Source> file_ops;  // all of them, needed or not

  ParameterTypes stored_parameters;  // what its weights file must hold
  std::optional<std::filesystem::path> weights_path;
  Weights weights;
  std::vector<std::filesystem::path> other_files;  // such as its startup program

  // The files that it was read from, or that belong to it.
  std::vector<std::filesystem::path> files() const;
};

Model load_model(const ModelRequest& request);

// A whole program without weights, from what a file of that name would hold.
Model read_model(const std::filesystem::path& path, std::string_view bytes);

ParameterTypes stored_parameters(const ir::Program& program);

// The input of that name. The error for an unknown one lists them all.
ir::Value& find_input(const ir::Program& program, std::string_view name);

}  // namespace pirogue
