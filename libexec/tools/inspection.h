// What `inspect` and `ops` print.
#pragma once

#include <string>

#include "libconvert/model/model.h"

namespace pirogue {

std::string inspection_text(const Model& model);
std::string inspection_json(const Model& model);

std::string known_ops_text();
std::string known_ops_json();

}  // namespace pirogue
