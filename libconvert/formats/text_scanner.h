#pragma once

#include "libconvert/ir/program.h"

namespace pirogue {

// The words, literals and types of the text form. Spaces and comments may stand between any two.
class TextScanner {
 public:
  explicit TextScanner(std::string_view text);

  bool at_end() const { return rest_.empty(); }
  char peek() const { return rest_.empty() ? '\0' : rest_[0]; }
  int64_t line() const { return line_; }
  // A place to come back to for an error.
  const char* here() const { return rest_.data(); }
  [[noreturn]] void fail(const char* place, const std::string& message) const;
  [[noreturn]] void expected(std::string_view what) const;

  bool accept(char symbol);
  void expect(char symbol);
  bool accept_word(std::string_view wanted);
  // Plain or in quotes.
  std::string name(std::string_view what);
  // What follows a '%'.
  std::string_view label();
  // A name in quotes on the line of what came before; else empty.
  std::string trailing_name();
  int64_t integer();
  ir::Attribute attribute(int depth = 0);
  ir::Type type();

  // Items with commas between them, up to a closing symbol.
  void until(char closing, absl::FunctionRef<void()> item);

 private:
  void advance(size_t count);
  std::string_view word_ahead() const;
  std::string quoted();
  ir::Attribute number();
  TensorType tensor_type();

  std::string_view text_;
  std::string_view rest_;
  int64_t line_ = 1;
  bool starts_line_ = true;
};

}  // namespace pirogue
