#include <iostream>

#include "apps/pirogue/commands.h"
#include "libconvert/ir/cut.h"
#include "libconvert/model/save.h"

namespace pirogue::app {

Status translate(const Arguments& arguments) {
  const Model model = arguments.load();
  if (!arguments.model.fetch.empty()) ir::remove_unread_inputs_and_parameters(*model.program);
  OutputFiles files;
  save_model(model, arguments.job.output, files);
  files.commit();
  if (!model.weights_path && !model.stored_parameters.empty() && !arguments.job.quiet) {
    std::cerr << "pirogue: no weights were found, so only the program was written\n";
  }
  return kSuccess;
}

}  // namespace pirogue::app
