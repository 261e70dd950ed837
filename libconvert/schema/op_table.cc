#include "libconvert/schema/op_table.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_map>

namespace pirogue {

extern const char* const kOpTableText;

namespace {

constexpr std::string_view kPaddleDialect = "pd_op.";

// Removes and returns the text before the first separator.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    if (const std::string_view part = take(text, separator); !part.empty()) parts.push_back(part);
  }
  return parts;
}

FieldType parse_type(std::string_view name) {
  constexpr std::array<std::string_view, 17> kNames{"",     "bool",   "i32",     "i64",   "f32",  "f64",
                                                    "str",  "i32s",   "i64s",    "f32s",  "f64s", "strs",
                                                    "ints", "scalar", "scalars", "dtype", "place"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) throw std::logic_error(fmt::format("op table: no type '{}'", name));
  return static_cast<FieldType>(found - kNames.begin());
}

ir::Attribute parse_value(std::string_view text) {
  if (text.starts_with('[')) {
    ir::Attribute::List items;
    for (const std::string_view item : split(text.substr(1, text.size() - 2), ',')) items.push_back(parse_value(item));
    return items;
  }
  if (text == "true" || text == "false") return text == "true";
  const std::string word(text);
  if (word.empty() || std::isalpha(word[0]) != 0) return word;
  if (word.find_first_of(".e") == std::string::npos) return int64_t{std::stol(word)};
  return double{std::stof(word)};
}

std::string camel_case(std::string_view name) {
  std::string result;
  for (const std::string_view word : split(name, '_')) {
    result += static_cast<char>(std::toupper(word[0]));
    result += word.substr(1);
  }
  return result;
}

Field parse_field(std::string_view text) {
  Field field;
  if (const size_t equals = text.find('='); equals != std::string_view::npos) {
    field.fallback = parse_value(text.substr(equals + 1));
    text = text.substr(0, equals);
  }
  std::string_view typed_name = take(text, '<');
  field.overwrites = typed_name;
  typed_name = take(field.overwrites, '@');
  const std::string_view marked_name = take(typed_name, ':');
  field.name = marked_name.substr(0, marked_name.find_first_of("*?"));
  field.is_list = marked_name.find('*') != std::string_view::npos;
  field.optional = marked_name.ends_with('?');
  field.type = parse_type(typed_name);
  for (const std::string_view name : split(text, ',')) field.legacy_names.emplace_back(name);
  if (field.legacy_names.empty()) {
    field.legacy_names.push_back(field.type == FieldType::kTensor ? camel_case(field.name) : std::string(field.name));
  }
  return field;
}

Signature parse_row(std::string_view row) {
  Signature signature;
  const std::vector<std::string_view> heading = split(take(row, '|'), ' ');
  const std::string_view name = heading.at(0);
  if (heading.size() > 1) signature.since = heading[1];
  signature.name = std::string(name.find('.') == std::string_view::npos ? kPaddleDialect : "").append(name);
  signature.legacy_ops = split(take(row, '|'), ' ');
  for (std::vector<Field>* fields : {&signature.operands, &signature.attributes, &signature.results}) {
    for (const std::string_view text : split(take(row, '|'), ' ')) fields->push_back(parse_field(text));
  }
  return signature;
}

std::string_view without_dialect(std::string_view name) {
  return name.starts_with(kPaddleDialect) ? name.substr(kPaddleDialect.size()) : name;
}

using Index = std::unordered_map<std::string_view, const Signature*>;

struct Table {
  std::vector<Signature> rows;
  Index by_name;
  Index by_legacy_name;

  Table() {
    for (const std::string_view line : split(kOpTableText, '\n')) {
      if (!line.starts_with('#')) rows.push_back(parse_row(line));
    }
    for (const Signature& row : rows) {
      by_name[row.short_name()] = &row;
      for (const std::string_view name : row.legacy_ops) by_legacy_name[name] = &row;
    }
  }
};

const Table& table() {
  static const Table kTable;
  return kTable;
}

const Signature* look_up(const Index& index, std::string_view name) {
  const auto found = index.find(name);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace

std::string_view Signature::short_name() const { return without_dialect(name); }

std::span<const Signature> all_signatures() { return table().rows; }
const Signature* find_signature(std::string_view name) { return look_up(table().by_name, without_dialect(name)); }
const Signature* find_legacy_signature(std::string_view legacy_op) {
  return look_up(table().by_legacy_name, legacy_op);
}

}  // namespace pirogue
