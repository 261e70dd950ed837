#include <iostream>

#include "apps/pirogue/commands.h"

namespace pirogue::app {

Status run(const Arguments& arguments) {
  const Model model = arguments.load();
  Session session(model, arguments.run_options());
  return run_job(model, session, arguments.load_feeds(model), arguments.job, std::cout) ? kSuccess : kMismatch;
}

}  // namespace pirogue::app
