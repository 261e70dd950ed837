#include "apps/pirogue/commands.h"
#include "libexec/tools/startup.h"

namespace pirogue::app {

Model Arguments::load(bool keep_unneeded_ops) const {
  ModelRequest request = model;
  request.keep_unneeded_ops = keep_unneeded_ops;
  for (const std::string& spec : shapes) request.shapes.push_back(parse_shape_option(spec));
  Model loaded = load_model(request);
  if (!startup.empty()) run_startup(startup, run, loaded);
  return loaded;
}

RunOptions Arguments::run_options() const {
  RunOptions options = run;
  if (!mesh.empty()) options.ranks = parse_mesh(mesh);
  return options;
}

Feeds Arguments::load_feeds(const Model& loaded) const {
  Feeds result(*loaded.program);
  for (const std::string& spec : feeds) result.add(spec);
  return result;
}

}  // namespace pirogue::app
