#include "libconvert/schema/table_syntax.h"

namespace pirogue::table_syntax {

std::string_view take(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  if (!text.empty()) parts.reserve(std::ranges::count(text, separator) + 1);
  while (!text.empty()) {
    if (const std::string_view part = take(text, separator); !part.empty()) parts.push_back(part);
  }
  return parts;
}

namespace {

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
  while (!name.empty()) {
    const std::string_view word = take(name, '_');
    if (!word.empty()) result.append(1, static_cast<char>(std::toupper(word[0]))).append(word.substr(1));
  }
  return result;
}

}  // namespace

Field parse_field(std::string_view text) {
  Field field;
  const bool has_default = text.find('=') != std::string_view::npos;
  std::string_view fallback = text;
  text = take(fallback, '=');
  std::string_view typed_name = take(text, '<');
  field.overwrites = typed_name;
  typed_name = take(field.overwrites, '@');
  const std::string_view marked_name = take(typed_name, ':');
  field.name = marked_name.substr(0, marked_name.find_first_of("*?"));
  field.is_list = marked_name.find('*') != std::string_view::npos;
  field.optional = marked_name.ends_with('?');
  field.type = parse_type(typed_name);
  if (has_default) field.fallback = field.type == FieldType::kStr ? std::string(fallback) : parse_value(fallback);
  for (const std::string_view name : split(text, ',')) field.legacy_names.emplace_back(name);
  if (field.legacy_names.empty()) {
    field.legacy_names.push_back(field.type == FieldType::kTensor ? camel_case(field.name) : std::string(field.name));
  }
  return field;
}

void parse_fields(std::string_view columns, Signature& signature) {
  for (std::vector<Field>* fields : {&signature.operands, &signature.attributes, &signature.results}) {
    const std::vector<std::string_view> texts = split(take(columns, '|'), ' ');
    fields->reserve(texts.size());
    for (const std::string_view text : texts) fields->push_back(parse_field(text));
  }
}

}  // namespace pirogue::table_syntax
