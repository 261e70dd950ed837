#pragma once

#include <filesystem>
#include <string_view>

#include "kernels/common/memory.h"

namespace pirogue {

// A file's bytes, read-only.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);

  std::string_view bytes() const { return {reinterpret_cast<const char*>(storage_.get()), size_}; }

  // A pointer into bytes() that keeps the mapping alive.
  Storage share(const char* position) const { return {storage_, storage_.get() + (position - bytes().data())}; }

  // Stops counting part of some mapped file towards this process's memory. It stays readable.
  static void release_pages(std::string_view bytes);

 private:
  Storage storage_;
  size_t size_ = 0;
};

// Throws unless there is an ordinary file at the path.
void require_file(const std::filesystem::path& path);

}  // namespace pirogue
