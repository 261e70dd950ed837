#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace pirogue {

using Json = nlohmann::ordered_json;

// Indented, with a final newline. Bytes of a name that are not UTF-8 are replaced.
inline std::string json_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace pirogue
