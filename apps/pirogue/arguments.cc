#include "apps/pirogue/commands.h"

namespace pirogue::app {

Model Arguments::load(bool keep_unneeded_ops) const {
  ModelRequest request = model;
  request.keep_unneeded_ops = keep_unneeded_ops;
  for (const std::string& spec : shapes) request.shapes.push_back(parse_shape_option(spec));
  return load_model(request);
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
