#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace pirogue::test {

namespace fs = std::filesystem;

fs::path testdata(const std::string& name);
std::string read_file(const fs::path& path);
void write_file(const fs::path& path, const std::string& bytes);

// Compares with testdata/golden/NAME, or rewrites that file if PIROGUE_REFRESH_GOLDENS is set.
void expect_golden(const std::string& name, const std::string& actual);
bool refreshing_goldens();

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

// A folder that lasts for one test.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  fs::path operator/(const std::string& name) const { return root_ / "work" / name; }
  // Copies a folder of testdata/ in.
  void add(const std::string& name) const;
  // Every file and folder in it, with the files' contents.
  std::map<fs::path, std::string> snapshot() const;

  // Runs the binary in this folder. The arguments go through the shell.
  Outcome pirogue(const std::string& arguments) const;

 private:
  fs::path root_;
};

}  // namespace pirogue::test
