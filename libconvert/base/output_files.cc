#include "libconvert/base/output_files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "libconvert/base/error.h"

namespace pirogue {

namespace fs = std::filesystem;

namespace {

std::optional<std::pair<uint64_t, uint64_t>> identity(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

// Writes to one file take turns, so a second thread fills the second half of a large one through a mapping.
void copy_contents(const fs::path& source, const fs::path& staged, const std::string& name) {
  const auto check = [&](bool holds) {
    if (!holds) throw std::system_error(errno, std::generic_category(), "cannot write " + name);
  };
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  const File to(std::fopen(staged.c_str(), "r+e"), std::fclose);
  const File from(std::fopen(source.c_str(), "re"), std::fclose);
  check(to && from);
  constexpr off_t kHugePage = 2 << 20;
  const auto size = static_cast<off_t>(fs::file_size(source));
  const bool is_reserved = fallocate(fileno(to.get()), 0, 0, size) == 0;
  const off_t half = is_reserved && size > 16 * kHugePage ? size / 2 / kHugePage * kHugePage : size;
  std::future<void> second = std::async(half < size ? std::launch::async : std::launch::deferred, [&] {
    if (half == size) return;
    void* const start = mmap(nullptr, size - half, PROT_WRITE, MAP_SHARED, fileno(to.get()), half);
    check(start != MAP_FAILED);
    const std::shared_ptr<char> mapping(static_cast<char*>(start), [&](char* bytes) { munmap(bytes, size - half); });
    madvise(start, size - half, MADV_HUGEPAGE);
    for (off_t done = half; done < size;) {
      const ssize_t read = pread(fileno(from.get()), mapping.get() + (done - half), size - done, done);
      check(read > 0);
      done += read;
    }
  });
  for (off_t done = 0; done < half;) check(sendfile(fileno(to.get()), fileno(from.get()), &done, half - done) > 0);
  second.get();
}

}  // namespace

void OutputFiles::protect(const fs::path& input) {
  if (const auto file = identity(input)) inputs_.insert(*file);
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

OutputFiles::~OutputFiles() {
  copies_.clear();
  std::error_code ignored;
  for (const auto& [target, temporary] : temporaries_) fs::remove(temporary, ignored);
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
  const auto existing = identity(target);
  require(!existing || !inputs_.contains(*existing), "will not write {}: this command reads that file",
          target.string());
  if (!signals_) signals_.emplace();
  DeferredSignals::check();
  const fs::path real = fs::weakly_canonical(fs::absolute(target));
  require(!temporaries_.contains(real), "two outputs are both named {}", target.string());
  make_folder(real.parent_path());
  fs::path temporary = real.parent_path() / fmt::format(".pirogue-{}-{}", getpid(), temporaries_.size());
  if (!std::ofstream(temporary)) throw fs::filesystem_error("", {errno, std::generic_category()});
  temporaries_.emplace(real, temporary);
  return temporary;
} catch (const fs::filesystem_error& failure) {
  throw Error("cannot write {}: {}", target.string(), failure.code().message());
}

void OutputFiles::write(const fs::path& target, std::span<const std::string_view> pieces) {
  // Truncating the staged file, empty as it is, would make ext4 write it to the disk on closing.
  std::ofstream file(stage(target), std::ios::binary | std::ios::app);
  for (const std::string_view piece : pieces) file << piece;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + target.string());
}

void OutputFiles::copy(const fs::path& source, const fs::path& target) {
  copies_.push_back(std::async(std::launch::async, copy_contents, source, stage(target), target.string()));
}

void OutputFiles::commit() {
  for (std::future<void>& copy : std::exchange(copies_, {})) copy.get();
  DeferredSignals::check();
  for (const auto& [target, temporary] : temporaries_) {
    if (fs::exists(target)) fs::permissions(temporary, fs::status(target).permissions());
    fs::rename(temporary, target);
  }
  temporaries_.clear();
  new_folders_.clear();
}

}  // namespace pirogue
