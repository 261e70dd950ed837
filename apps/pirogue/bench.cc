#include <iostream>

#include "apps/pirogue/commands.h"
#include "libexec/tools/benchmark.h"

namespace pirogue::app {

Status bench(const Arguments& arguments) {
  const Model model = arguments.load();
  Session session(model, arguments.run_options());
  Feeds feeds = arguments.load_feeds(model);
  feeds.allow_random();
  const Benchmark result =
      run_benchmark(session, feeds.tensors(arguments.run.seed), arguments.seconds, arguments.profile);
  std::cout << (arguments.json ? benchmark_json(result) : benchmark_text(result));
  return kSuccess;
}

}  // namespace pirogue::app
