// What `ops` prints.
#pragma once

#include <string>

namespace pirogue {

std::string known_ops_text();
std::string known_ops_json();
// docs/ops.md.
std::string known_ops_markdown();

}  // namespace pirogue
