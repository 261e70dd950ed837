#include "tests/support/files.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace pirogue::test {

fs::path testdata(const std::string& name) { return fs::path(PIROGUE_SOURCE_DIR) / "testdata" / name; }

std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_file(const fs::path& path, const std::string& bytes) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

bool refreshing_goldens() { return std::getenv("PIROGUE_REFRESH_GOLDENS") != nullptr; }

void expect_golden(const std::string& name, const std::string& actual) {
  const fs::path path = testdata("golden/" + name);
  if (refreshing_goldens()) write_file(path, actual);
  EXPECT_EQ(actual, read_file(path)) << "if the change is meant, run scripts/refresh-goldens";
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "pirogue-XXXXXX";
  root_ = mkdtemp(pattern.data());
  fs::create_directory(root_ / "work");
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Scratch::add(const std::string& name) const { fs::copy(testdata(name), *this / name); }

std::map<fs::path, std::string> Scratch::snapshot() const {
  std::map<fs::path, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_ / "work")) {
    files[entry.path()] = entry.is_directory() ? "" : read_file(entry.path());
  }
  return files;
}

Outcome Scratch::pirogue(const std::string& arguments) const {
  const std::string command =
      "cd '" + (root_ / "work").string() + "' && '" PIROGUE_BINARY "' " + arguments + " >../out 2>../err";
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), read_file(root_ / "out"), read_file(root_ / "err")};
}

}  // namespace pirogue::test
