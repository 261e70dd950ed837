#include <iostream>

#include "apps/pirogue/commands.h"
#include "libconvert/formats/pir_text.h"
#include "libconvert/model/write.h"
#include "libexec/tools/stages.h"

namespace pirogue::app {

Status dump(const Arguments& arguments) {
  const char* const implied_pass = arguments.rank ? "partition" : arguments.mesh.empty() ? "translate" : "propagate";
  const std::string pass = arguments.after.empty() ? implied_pass : arguments.after;
  Model model = arguments.load(pass == "translate" && arguments.format != "json");
  if (arguments.format == "json") {
    require(pass == "translate", "JSON holds Paddle's ops, so it cannot show the program after '{}'", pass);
    std::cout << write_program(model, Format::kJson, {.is_pirogue = true});
    return kSuccess;
  }
  if (pass == "translate" && arguments.format == "text") {
    std::cout << write_pir_text(*model.program);
    return kSuccess;
  }
  Listing listing;
  if (pass == "translate") {
    listing = list_program(*model.program);
  } else {
    Session session(model, arguments.run_options());
    Feeds feeds = arguments.load_feeds(model);
    feeds.allow_random();
    listing = list_stage(session.trace(feeds.tensors(arguments.run.seed), Trace::Extent::kCompile), pass,
                         arguments.rank.value_or(0));
  }
  std::cout << (arguments.format == "dot" ? to_dot(listing) : to_text(listing));
  return kSuccess;
}

}  // namespace pirogue::app
