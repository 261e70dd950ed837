#include "libconvert/model/model_files.h"

#include <set>

#include "libconvert/base/mapped_file.h"
#include "libconvert/formats/file_kind.h"

namespace pirogue {
namespace {

namespace fs = std::filesystem;

// A file with a program's own suffix counts whatever it holds, so that its reader can say what is wrong with it.
bool is_program(const fs::path& path) {
  if (!fs::is_regular_file(path) || path.filename().string().starts_with('.')) return false;
  if (path.extension() == ".pdmodel" || path.extension() == ".pir" || path.filename() == "__model__") return true;
  if (path.extension() == ".json" && fs::exists(fs::path(path).replace_extension(".pdiparams"))) return true;
  const MappedFile file(path);
  const FileKind kind = sniff(file.bytes());
  return kind == FileKind::kLegacyProgram ||
         (kind == FileKind::kJson && file.bytes().find("\"base_code\"") != std::string_view::npos);
}

}  // namespace

fs::path find_program(const fs::path& path) {
  if (!fs::is_directory(path)) return path;
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (is_program(entry.path())) names.insert(entry.path().filename());
  }
  // A translation beside its source shares its weights, and is the same model.
  for (const std::string& name : std::set(names)) {
    if (name.ends_with(".pdmodel")) names.erase(fs::path(name).replace_extension(".json"));
    if (!name.ends_with(".pir")) names.erase(fs::path(name).replace_extension(".pir"));
  }
  require(!names.empty(), "there is no Paddle program in the folder {}", path.string());
  if (names.size() > 1) {
    throw Error("the folder {} holds several programs: {}", path.string(), fmt::join(names, ", "))
        .with_hint("name the one you mean");
  }
  return path / *names.begin();
}

std::optional<fs::path> find_weights(const fs::path& program, const ParameterTypes& parameters) {
  fs::path folder = program.has_parent_path() ? program.parent_path() : ".";
  for (const fs::path& file : {fs::path(program).replace_extension(".pdiparams"), folder / "__params__"}) {
    if (fs::exists(file)) return file;
  }
  if (program.extension().empty() && fs::is_regular_file(folder / "params")) return folder / "params";
  std::error_code ignored;
  if (!parameters.empty() && fs::is_regular_file(folder / parameters.begin()->first, ignored)) return folder;
  return std::nullopt;
}

}  // namespace pirogue
