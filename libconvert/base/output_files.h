#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "libconvert/base/deferred_signals.h"

namespace pirogue {

// The files that one command writes. They are made under temporary names and get their own at commit(), so a command
// that fails leaves nothing new behind and spoils nothing old.
class OutputFiles {
 public:
  OutputFiles() = default;
  ~OutputFiles();
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;

  // Marks one of the command's inputs, which no output may replace.
  void protect(const std::filesystem::path& input);

  // Makes an empty file, and any folders above it. What is written there becomes `target`.
  std::filesystem::path stage(const std::filesystem::path& target);

  void write(const std::filesystem::path& target, std::span<const std::string_view> pieces);
  void write(const std::filesystem::path& target, std::string_view bytes) { write(target, {&bytes, 1}); }

  // Goes on in the background, until commit().
  void copy(const std::filesystem::path& source, const std::filesystem::path& target);
  void commit();

 private:
  void make_folder(const std::filesystem::path& folder);

  std::optional<DeferredSignals> signals_;                              // from the first file on
  std::set<std::pair<uint64_t, uint64_t>> inputs_;                      // device and inode
  std::map<std::filesystem::path, std::filesystem::path> temporaries_;  // by target
  std::vector<std::filesystem::path> new_folders_;
  std::vector<std::future<void>> copies_;
};

// Whether two paths lead to one existing file, through links too.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace pirogue
