#include "libconvert/model/save.h"

#include "libconvert/base/mapped_file.h"
#include "libconvert/model/model_files.h"

namespace pirogue {
namespace {

namespace fs = std::filesystem;

bool holds_just(const fs::path& path, std::span<const std::string_view> records) {
  const MappedFile file(path);
  std::string_view rest = file.bytes();
  for (const std::string_view record : records) {
    if (!rest.starts_with(record)) return false;
    rest.remove_prefix(record.size());
  }
  return rest.empty();
}

}  // namespace

void save_weights(const Model& model, const fs::path& program_path, OutputFiles& files) {
  const fs::path path = fs::path(program_path).replace_extension(".pdiparams");
  const ParameterTypes parameters = stored_parameters(*model.program);
  const std::vector<fs::path> own = model.files();
  for (const fs::path& file : own) files.protect(file);
  const bool is_own = std::ranges::any_of(own, [&](const fs::path& file) { return same_file(file, path); });
  fs::path neighbour;  // another program that the file belongs to
  for (const char* suffix : {".pir", ".json", ".pdmodel"}) {
    const fs::path other = fs::path(program_path).replace_extension(suffix);
    if (other != program_path && fs::exists(other)) neighbour = other;
  }

  // Loaders would pair the new program with whatever lies there.
  if (parameters.empty() || !model.weights_path) {
    if (!fs::exists(path)) return;
    throw Error("{} would be taken for the weights of {}, which has none", path.string(), program_path.string())
        .with_hint("write to another folder or name");
  }
  if (is_own && same_file(path, *model.weights_path) && parameters.size() == model.weights.size()) return;
  const std::vector<std::string_view> records = weights_file(model.weights, parameters);
  // A new file of this name would be found before the weights that the source has under another.
  const std::optional<fs::path> usual = find_weights(model.path, model.stored_parameters);
  const bool hides_usual = usual && !fs::exists(path) &&
                           fs::weakly_canonical(fs::absolute(path)) ==
                               fs::weakly_canonical(fs::absolute(model.path).replace_extension(".pdiparams"));
  if (hides_usual && (!same_file(*usual, *model.weights_path) || parameters.size() != model.weights.size())) {
    throw Error("{} would be taken for the weights of {}", path.string(), model.path.string())
        .with_hint("write to another folder or name");
  }
  const bool is_whole_file = parameters.size() == model.weights.size() && !fs::is_directory(*model.weights_path);
  if (!fs::exists(path) || (!is_own && neighbour.empty()))
    return is_whole_file ? files.copy(*model.weights_path, path) : files.write(path, records);
  if (holds_just(path, records)) return;
  throw Error("{} needs other weights than {} holds, and that file belongs to {}", program_path.string(), path.string(),
              (is_own ? model.path : neighbour).string())
      .with_hint("write to another folder or name");
}

}  // namespace pirogue
