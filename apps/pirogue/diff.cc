#include <iostream>

#include "apps/pirogue/commands.h"

namespace pirogue::app {

Status diff(const Arguments& arguments) {
  const std::vector<std::string> lines = file_differences(arguments.model.path, arguments.other, arguments.diff);
  for (const std::string& line : lines) std::cout << printable(line) << '\n';
  if (lines.empty() && !arguments.job.quiet) std::cout << "no differences\n";
  return lines.empty() ? kSuccess : kMismatch;
}

}  // namespace pirogue::app
