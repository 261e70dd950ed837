#include "libexec/tools/benchmark.h"

#include <chrono>

#include "libexec/tools/json_text.h"
#include "libexec/tools/report.h"

namespace pirogue {
namespace {

// In ascending order.
std::vector<double> time_runs(double seconds, size_t least_runs, absl::FunctionRef<void()> work) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (double total = 0; total < seconds * 1e3 || times.size() < least_runs; total += times.back()) {
    const Clock::time_point start = Clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times;
}

double median(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

std::vector<Benchmark::TaskTime> profile(Session& session, std::span<const LodTensor> inputs, double seconds) {
  Trace trace;
  Interpreter interpreter(session.context(), &trace);
  const auto runs = static_cast<double>(time_runs(seconds, 5, [&] { interpreter.run(inputs); }).size());
  std::vector<Benchmark::TaskTime> times;
  for (const Trace::Segment& segment : trace.segments) {
    size_t index = 0;
    for (const Compilation::Rank& rank : segment.compilation->ranks) {
      for (const Task& task : rank.schedule.tasks) {
        const std::string_view method = segment.methods[index];
        times.push_back({name_of(task.op->source->source),
                         task_name(task) + (method.empty() ? "" : fmt::format(" ({})", method)),
                         name_of(task.op.type()), segment.task_seconds[index++] * 1e3 / runs,
                         std::llround(static_cast<double>(task_flops(task) * segment.runs) / runs)});
      }
    }
    if (segment.host_op != nullptr)
      times.push_back({name_of(segment.host_op->source), "host", "", segment.host_seconds * 1e3 / runs, 0});
  }
  std::ranges::stable_sort(times, std::greater(), &Benchmark::TaskTime::ms);
  return times;
}

}  // namespace

Benchmark run_benchmark(Session& session, std::span<const LodTensor> inputs, double seconds, bool with_profile) {
  std::vector<LodTensor> staged;
  std::vector<cpu::Copy> copies;
  cpu::ThreadPool& pool = session.context().pool;
  for (const auto& [tensor, lod] : inputs) {
    staged.push_back({Tensor(tensor.type()), lod});
    copies.emplace_back(Ints{tensor.count()}, Ints{1}, Ints{1}, size_of(tensor.dtype()));
  }
  const auto step = [&] {
    for (size_t i = 0; i < inputs.size(); ++i) copies[i].run(inputs[i].tensor.data(), staged[i].tensor.data(), pool);
    session.run(staged);
  };
  Benchmark result{.threads = pool.threads(), .first_ms = time_runs(0, 1, step)[0]};
  result.run_ms = time_runs(seconds, 5, step);
  std::vector<double> compile_ms;
  time_runs(0, 5, [&] { compile_ms.push_back(session.trace(inputs, Trace::Extent::kPrepare).compile_seconds * 1e3); });
  std::ranges::sort(compile_ms);
  result.new_shape_ms = median(compile_ms);
  if (with_profile) result.profile = profile(session, inputs, seconds);
  return result;
}

std::string benchmark_text(const Benchmark& benchmark) {
  const std::vector<double>& runs = benchmark.run_ms;
  std::string text = fmt::format(
      "median     {:9.3f} ms  ({} runs on {} threads, from {:.3f} to {:.3f} ms)\nfirst run  {:9.3f} ms\nnew shape  "
      "{:9.3f} ms\n",
      median(runs), runs.size(), benchmark.threads, runs.front(), runs.back(), benchmark.first_ms,
      benchmark.new_shape_ms);
  if (benchmark.profile.empty()) return text;
  double total = 0;
  size_t source_width = 0;
  size_t result_width = 0;
  for (const Benchmark::TaskTime& task : benchmark.profile) {
    total += task.ms;
    source_width = std::max(source_width, task.source.size());
    result_width = std::max(result_width, task.result.size());
  }
  text += fmt::format("\n{:>9} {:>6} {:>8}  {:{}}  {:{}}  kernel\n", "ms", "share", "GFLOP/s", "op", source_width,
                      "result", result_width);
  for (const Benchmark::TaskTime& task : benchmark.profile) {
    text += fmt::format("{:9.3f} {:5.1f}% {:8.1f}  {:{}}  {:{}}  {}\n", task.ms, 100 * task.ms / total,
                        static_cast<double>(task.flops) / task.ms / 1e6, task.source, source_width, task.result,
                        result_width, task.kernel);
  }
  return printable(text);
}

std::string benchmark_json(const Benchmark& benchmark) {
  Json result{{"median_ms", median(benchmark.run_ms)},
              {"min_ms", benchmark.run_ms.front()},
              {"max_ms", benchmark.run_ms.back()},
              {"first_ms", benchmark.first_ms},
              {"new_shape_ms", benchmark.new_shape_ms},
              {"runs", benchmark.run_ms.size()},
              {"threads", benchmark.threads}};
  for (const Benchmark::TaskTime& task : benchmark.profile) {
    result["profile"].push_back({{"op", task.source},
                                 {"kernel", task.kernel},
                                 {"result", task.result},
                                 {"ms", task.ms},
                                 {"flops", task.flops}});
  }
  return json_text(result);
}

}  // namespace pirogue
