#include "libexec/tools/job.h"

#include "libconvert/formats/tensor_files.h"
#include "libexec/tools/report.h"
#include "libexec/tools/summary.h"

namespace pirogue {
namespace {

namespace fs = std::filesystem;

bool meets(const NamedTensors& outputs, const NamedTensors& expected, const fs::path& origin, const Job& job,
           std::ostream& out) {
  const std::vector<std::string> lines = differences(outputs, expected, job.tolerance);
  for (const std::string& line : lines) out << printable(fmt::format("{}: {}\n", origin.string(), line));
  if (lines.empty() && !job.quiet) {
    out << printable(fmt::format("{}: {} of {} outputs compared, and all match\n", origin.string(), expected.size(),
                                 outputs.size()));
  }
  return lines.empty();
}

}  // namespace

bool run_job(const Model& model, Session& session, const Feeds& feeds, const Job& job, std::ostream& out) {
  const bool in_batches = !job.batches.empty();
  const std::vector<fs::path> steps = in_batches ? list_batches(job.batches) : std::vector<fs::path>(1);
  const bool expects_each = in_batches && fs::is_directory(job.expect);
  const bool expects_last = !job.expect.empty() && !expects_each;
  const NamedTensors expected = expects_last ? read_tensors(job.expect) : NamedTensors{};
  require(in_batches || job.output.extension() != ".npy", "cannot write {}: outputs are saved by name, in a .npz file",
          job.output.string());

  OutputFiles files;
  for (const std::vector<fs::path>& inputs : {model.files(), feeds.files(), steps, {job.expect}}) {
    for (const fs::path& input : inputs) files.protect(input);
  }
  bool all_match = true;
  for (const fs::path& batch : steps) {
    Feeds step_feeds = feeds;
    if (in_batches) step_feeds.add_file(batch);
    std::vector<LodTensor> inputs;
    NamedTensors outputs;
    within((in_batches ? batch : model.path).string(), [&] {
      inputs = step_feeds.tensors(session.context().options.seed);
      for (int64_t step = 0; step < job.repeat; ++step) outputs = session.run(inputs);
    });

    const bool is_last = &batch == &steps.back();
    if (expects_each) {
      const fs::path origin = job.expect / batch.filename();
      files.protect(origin);
      all_match &= meets(outputs, read_tensors(origin), origin, job, out);
    }
    if (expects_last && is_last) all_match &= meets(outputs, expected, job.expect, job, out);
    if (!job.output.empty()) write_npz(outputs, in_batches ? job.output / batch.filename() : job.output, files);
    if (job.output.empty() && job.expect.empty() && !job.quiet) {
      const std::string prefix = in_batches ? batch.filename().string() + ": " : "";
      for (const auto& [name, tensor] : outputs) out << summarize(prefix + name, tensor) << '\n';
    }
    if (!job.report.empty() && is_last)
      files.write(job.report,
                  report_json(session.trace(inputs, Trace::Extent::kCompile), session.context().options.ranks));
  }
  if (!out.flush()) throw std::runtime_error("cannot write to standard output");
  if (all_match) files.commit();
  return all_match;
}

}  // namespace pirogue
