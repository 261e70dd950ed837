#pragma once

#include <exception>
#include <string>
#include <utility>

#include "libconvert/base/text.h"

namespace pirogue {

// A wrong call, or an input that is malformed or unsupported.
class Error : public std::exception {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : message_(fmt::format(format, std::forward<Args>(args)...)) {}

  // Says where it happened, before what.
  void locate(std::string_view place) { message_ = fmt::format("{}: {}", place, message_); }

  template <typename... Args>
  Error with_hint(fmt::format_string<Args...> format, Args&&... args) const {
    return Error("{}\n  hint: {}", message_, fmt::format(format, std::forward<Args>(args)...));
  }

  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

// Valid in Paddle, but not something that pirogue does.
class Unsupported : public Error {
 public:
  using Error::Error;
};

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
  if (!holds) [[unlikely]] {
    throw Error(format, std::forward<Args>(args)...);
  }
}

// Runs `work`, and puts `place` before any Error that it throws.
template <typename Work>
decltype(auto) within(std::string_view place, Work&& work) {
  try {
    return work();
  } catch (Error& error) {
    error.locate(place);
    throw;
  }
}

}  // namespace pirogue
