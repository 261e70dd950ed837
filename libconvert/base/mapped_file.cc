#include "libconvert/base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "libconvert/base/error.h"

namespace pirogue {

namespace fs = std::filesystem;

void require_file(const fs::path& path) {
  std::error_code failure;
  const fs::file_status status = fs::status(path, failure);
  require(!failure, "cannot read {}: {}", path.string(), failure.message());
  require(!fs::is_directory(status), "{} is a folder, not a file", path.string());
  require(fs::is_regular_file(status), "{} is not an ordinary file", path.string());
}

MappedFile::MappedFile(const fs::path& path) {
  require_file(path);
  size_ = fs::file_size(path);
  if (size_ == 0) return;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* const memory = descriptor < 0 ? MAP_FAILED : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const std::error_code failure(errno, std::generic_category());
  if (descriptor >= 0) close(descriptor);
  if (memory == MAP_FAILED) throw Error("cannot read {}: {}", path.string(), failure.message());
  storage_ = Storage(static_cast<std::byte*>(memory), [size = size_](std::byte* start) { munmap(start, size); });
}

void MappedFile::release_pages(std::string_view bytes) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t skipped = -reinterpret_cast<uintptr_t>(bytes.data()) % page;
  if (bytes.size() < skipped + page) return;
  madvise(const_cast<char*>(bytes.data()) + skipped, (bytes.size() - skipped) / page * page, MADV_DONTNEED);
}

}  // namespace pirogue
