#include "libconvert/base/output_files.h"

#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "libconvert/base/error.h"

namespace pirogue {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

OutputFiles::~OutputFiles() {
  std::error_code ignored;
  for (const Staged& file : staged_) fs::remove(file.temporary, ignored);
  for (size_t i = new_folders_.size(); i-- > 0;) fs::remove(new_folders_[i], ignored);
}

void OutputFiles::make_folder(const fs::path& folder) {
  if (fs::is_directory(folder)) return;
  make_folder(folder.parent_path());
  fs::create_directory(folder);
  new_folders_.push_back(folder);
}

fs::path OutputFiles::stage(const fs::path& target) try {
  require(target.has_filename() && !fs::is_directory(target), "cannot write {}: it is a folder", target.string());
  require(!fs::exists(target) || fs::is_regular_file(target), "cannot write {}: it is not an ordinary file",
          target.string());
  for (const fs::path& input : inputs_) {
    require(!same_file(input, target), "will not write {}: this command reads that file", target.string());
  }
  const fs::path real = fs::weakly_canonical(fs::absolute(target));
  for (const Staged& file : staged_) require(file.target != real, "two outputs are both named {}", target.string());
  make_folder(real.parent_path());
  fs::path temporary = real.parent_path() / fmt::format(".pirogue-{}-{}", getpid(), staged_.size());
  if (!std::ofstream(temporary)) throw fs::filesystem_error("", {errno, std::generic_category()});
  staged_.push_back({temporary, real});
  return temporary;
} catch (const fs::filesystem_error& failure) {
  throw Error("cannot write {}: {}", target.string(), failure.code().message());
}

void OutputFiles::write(const fs::path& target, std::span<const std::string_view> pieces) {
  std::ofstream file(stage(target), std::ios::binary);
  for (const std::string_view piece : pieces) file << piece;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + target.string());
}

void OutputFiles::commit() {
  for (const Staged& file : staged_) {
    if (fs::exists(file.target)) fs::permissions(file.temporary, fs::status(file.target).permissions());
    fs::rename(file.temporary, file.target);
  }
  staged_.clear();
  new_folders_.clear();
}

}  // namespace pirogue
