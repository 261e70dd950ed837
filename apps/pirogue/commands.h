// What the command line asked for, and the commands that act on it. Each returns the exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libconvert/model/model.h"
#include "libexec/tools/difference.h"
#include "libexec/tools/job.h"

namespace pirogue::app {

enum Status : int { kSuccess = 0, kMismatch = 1, kBadInput = 2, kRunFailed = 3 };

struct Arguments {
  ModelRequest model;
  std::filesystem::path startup;
  std::vector<std::string> shapes;
  std::vector<std::string> feeds;
  std::string mesh;
  RunOptions run;
  Job job;
  std::filesystem::path other;
  DiffOptions diff;
  std::string target;
  bool verify = false;
  std::string format = "text";
  std::string after;
  std::optional<int64_t> rank;
  double seconds = 2;
  bool profile = false;
  bool json = false;
  bool markdown = false;

  Model load(bool keep_unneeded_ops = false) const;
  RunOptions run_options() const;
  Feeds load_feeds(const Model& loaded) const;
};

Status translate(const Arguments& arguments);
Status run(const Arguments& arguments);
Status dump(const Arguments& arguments);
Status inspect(const Arguments& arguments);
Status diff(const Arguments& arguments);
Status bench(const Arguments& arguments);
Status ops(const Arguments& arguments);

}  // namespace pirogue::app
