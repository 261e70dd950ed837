#pragma once

#include <fmt/ranges.h>

#include <ranges>
#include <string>
#include <string_view>

namespace pirogue {

// A user's name in double quotes, with quotes, backslashes and control characters escaped.
std::string quote(std::string_view name);

// Replaces the control characters, other than newlines, that would act on a terminal.
std::string printable(std::string_view text);

template <typename T>
concept HasName = !std::ranges::range<T> && requires(const T& value) { name_of(value); };

}  // namespace pirogue

// Whatever has a name_of() can be formatted.
template <typename T>
  requires pirogue::HasName<T>
struct fmt::formatter<T> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const T& value, format_context& context) const {
    return fmt::format_to(context.out(), "{}", name_of(value));
  }
};
