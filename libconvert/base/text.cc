#include "libconvert/base/text.h"

namespace pirogue {
namespace {

bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }
std::string escaped(char c) { return fmt::format("\\x{:02x}", c); }

}  // namespace

std::string quote(std::string_view name) {
  std::string result = "\"";
  for (const char c : name) {
    if (c == '"' || c == '\\') result += '\\';
    result += is_control(c) ? escaped(c) : std::string(1, c);
  }
  return result + '"';
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) result += is_control(c) && c != '\n' ? escaped(c) : std::string(1, c);
  return result;
}

}  // namespace pirogue
