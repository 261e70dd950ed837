#pragma once

#include <filesystem>
#include <ostream>

#include "libexec/runtime/session.h"
#include "libexec/tools/compare.h"
#include "libexec/tools/feeds.h"

namespace pirogue {

// All that `run` does with a model. Empty paths are not used.
struct Job {
  std::filesystem::path batches;  // a step for each .npz file in it
  int64_t repeat = 1;             // or this many on one feed
  std::filesystem::path output;   // with batches, a folder
  std::filesystem::path expect;   // with batches, a folder, or a file for the last step
  Tolerance tolerance;
  std::filesystem::path report;
  bool quiet = false;
};

// `feeds` go to every step. Summaries and differences are printed to `out`. False, with no file written, if the outputs
// are not as expected.
bool run_job(const Model& model, Session& session, const Feeds& feeds, const Job& job, std::ostream& out);

}  // namespace pirogue
