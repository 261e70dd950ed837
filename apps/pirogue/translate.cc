#include <iostream>

#include "apps/pirogue/commands.h"
#include "libconvert/ir/cut.h"
#include "libconvert/model/obstacles.h"
#include "libconvert/model/save.h"
#include "libconvert/model/write.h"
#include "libexec/tools/translation_check.h"

namespace pirogue::app {

Status translate(const Arguments& arguments) {
  const Job& job = arguments.job;
  const Format format = format_for(job.output);
  const Target target = target_for(format, arguments.target);
  Model model = arguments.load();
  if (!arguments.model.fetch.empty()) {
    ir::remove_unread(*model.program, ir::kParameterOp);
    // Paddle wants every input fed; pirogue takes a feed for one that is not needed, and does not ask for it.
    if (!target.is_pirogue) ir::remove_unread(*model.program, ir::kInputOp);
  }
  require_usable(model, Doubts::kCount);
  OutputFiles files;
  save_weights(model, job.output, files);
  const std::string written = write_program(model, format, target);
  if (arguments.verify) {
    const Model source = arguments.load();
    Feeds feeds = arguments.load_feeds(source);
    feeds.allow_random();
    for (const std::filesystem::path& file : feeds.files()) files.protect(file);
    const std::vector<std::string> lines =
        translation_differences(source, job.output, written, feeds, arguments.run, job.tolerance);
    for (const std::string& line : lines) std::cout << printable(fmt::format("{}: {}\n", job.output.string(), line));
    if (!lines.empty()) return kMismatch;
  }
  files.write(job.output, written);
  files.commit();
  if (job.quiet) return kSuccess;
  if (arguments.verify) std::cout << printable(job.output.string()) << ": its outputs match the source's\n";
  if (!model.weights_path && !model.stored_parameters.empty())
    std::cerr << "pirogue: no weights were found, so only the program was written\n";
  return kSuccess;
}

}  // namespace pirogue::app
