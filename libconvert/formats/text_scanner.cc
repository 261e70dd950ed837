#include "libconvert/formats/text_scanner.h"

#include <charconv>

#include "libconvert/formats/dtype_codes.h"
#include "libconvert/ir/words.h"

namespace pirogue {
namespace {

template <typename Number>
std::optional<Number> parse(std::string_view text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

TextScanner::TextScanner(std::string_view text)
    : text_(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0)), rest_(text_) {
  advance(0);
}

void TextScanner::advance(size_t count) {
  rest_.remove_prefix(count);
  starts_line_ = false;
  while (!rest_.empty()) {
    if (rest_.starts_with("//")) {
      rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
      continue;
    }
    if (std::isspace(static_cast<unsigned char>(rest_[0])) == 0) return;
    starts_line_ |= rest_[0] == '\n' || rest_[0] == '\r';
    line_ += rest_[0] == '\n' ? 1 : 0;
    rest_.remove_prefix(1);
  }
}

void TextScanner::fail(const char* place, const std::string& message) const {
  const std::string_view before(text_.data(), place);
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  throw Error("line {}, column {}: {}", 1 + std::ranges::count(before, '\n'),
              1 + std::ranges::count_if(before.substr(before.rfind('\n') + 1), starts_character), message);
}

void TextScanner::expected(std::string_view what) const {
  constexpr size_t kMostShown = 20;
  const std::string_view found = rest_.substr(0, std::min(rest_.find_first_of(" \r\n"), kMostShown));
  fail(here(), fmt::format("expected {}, not {}", what, at_end() ? "the end of the file" : fmt::format("'{}'", found)));
}

bool TextScanner::accept(char symbol) {
  if (at_end() || peek() != symbol) return false;
  advance(1);
  return true;
}

void TextScanner::expect(char symbol) {
  if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
}

std::string_view TextScanner::word_ahead() const {
  size_t length = peek() == '-' ? 1 : 0;
  while (length < rest_.size() && is_word_character(rest_[length])) ++length;
  return rest_.substr(0, length);
}

bool TextScanner::accept_word(std::string_view wanted) {
  if (word_ahead() != wanted) return false;
  advance(wanted.size());
  return true;
}

void TextScanner::until(char closing, absl::FunctionRef<void()> item) {
  while (!accept(closing)) {
    item();
    if (peek() != closing && !accept(',')) expected(fmt::format("',' or '{}'", closing));
  }
}

std::string TextScanner::quoted() {
  std::string text;
  size_t next = 1;
  for (; next < rest_.size() && rest_[next] != '"' && rest_[next] != '\n'; ++next) {
    if (rest_[next] != '\\') {
      text += rest_[next];
      continue;
    }
    const std::string_view escape = rest_.substr(next + 1, 3);
    uint8_t code = 0;
    if (escape.starts_with('"') || escape.starts_with('\\')) {
      text += rest_[++next];
    } else if (escape.starts_with('x') &&
               std::from_chars(escape.begin() + 1, escape.end(), code, 16).ptr == escape.begin() + 3) {
      text += static_cast<char>(code);
      next += 3;
    } else {
      fail(here() + next, R"(a backslash must start \", \\ or \xNN)");
    }
  }
  if (next == rest_.size() || rest_[next] != '"') fail(here(), "this string has no closing quote");
  advance(next + 1);
  return text;
}

std::string TextScanner::name(std::string_view what) {
  if (peek() == '"') return quoted();
  const std::string_view word = word_ahead();
  if (word.empty() || std::isalpha(word[0]) == 0) expected(what);
  advance(word.size());
  return std::string(word);
}

std::string_view TextScanner::label() {
  if (!accept('%') || word_ahead().empty()) expected("a value, like %1 or %x");
  const std::string_view word = word_ahead();
  advance(word.size());
  return word;
}

std::string TextScanner::trailing_name() { return peek() == '"' && !starts_line_ ? quoted() : ""; }

int64_t TextScanner::integer() {
  const std::optional<int64_t> value = parse<int64_t>(word_ahead());
  if (!value) expected("an integer");
  advance(word_ahead().size());
  return *value;
}

ir::Attribute TextScanner::number() {
  const std::string_view text = rest_.substr(0, rest_.find_first_of(",])} \t\r\n/"));
  std::optional<ir::Attribute> value;
  if (text.find_first_not_of("-0123456789") == std::string_view::npos) {
    value = parse<int64_t>(text);
  } else if (text.ends_with('f') && !text.ends_with("inf")) {
    if (const std::optional<float> single = parse<float>(text.substr(0, text.size() - 1))) value = double{*single};
  } else {
    value = parse<double>(text);
  }
  if (!value) expected("a number, a string in quotes, true, false or a list");
  advance(text.size());
  return *value;
}

ir::Attribute TextScanner::attribute(int depth) {
  if (depth >= ir::kMostNesting) fail(here(), fmt::format("lists are nested more than {} deep", ir::kMostNesting));
  if (peek() == '"') return quoted();
  if (accept_word("true")) return true;
  if (accept_word("false")) return false;
  if (accept_word("none")) return {};
  if (!accept('[')) return number();
  ir::Attribute::List items;
  until(']', [&] { items.push_back(attribute(depth + 1)); });
  return items;
}

TensorType TextScanner::tensor_type() {
  const auto* codes =
      std::ranges::find_if(kDTypeCodes, [&](const DTypeCodes& row) { return accept_word(name_of(row.dtype)); });
  if (codes == kDTypeCodes.end()) expected("a type, like float32[?, 3]");
  TensorType result{codes->dtype, {}};
  expect('[');
  until(']', [&] { result.shape.push_back(accept('?') ? Dim() : Dim::from_file(integer())); });
  return result;
}

ir::Type TextScanner::type() {
  using Kind = ir::Type::Kind;
  if (accept_word("none")) return {};
  if (accept_word("opaque")) return {Kind::kOther};
  ir::Type result{accept_word("list") ? Kind::kList : accept_word("array") ? Kind::kArray : Kind::kTensor};
  if (result.kind != Kind::kTensor) expect('<');
  if (result.kind == Kind::kList) {
    until('>', [&] { result.tensors.push_back(tensor_type()); });
    return result;
  }
  result.tensors = {tensor_type()};
  if (result.is_array()) expect('>');
  if (accept_word("lod")) result.lod_levels = integer();
  return result;
}

}  // namespace pirogue
