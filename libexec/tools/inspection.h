// What `inspect` prints.
#pragma once

#include <string>

#include "libconvert/model/model.h"

namespace pirogue {

std::string inspection_text(const Model& model);
std::string inspection_json(const Model& model);

}  // namespace pirogue
