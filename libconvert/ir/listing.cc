#include "libconvert/ir/listing.h"

#include <charconv>
#include <cmath>

#include "libconvert/ir/words.h"

#include <unordered_map>

namespace pirogue {
namespace {

// A number that float32 holds is shown with as few digits as that needs, and marked if a double would read them
// otherwise.
std::string attribute_text(const ir::Attribute& value) {
  if (value.is<ir::Attribute::List>()) {
    std::vector<std::string> items;
    for (const ir::Attribute& item : value.list()) items.push_back(attribute_text(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  std::string text = name_of(value);
  if (!value.is<double>() || !std::isfinite(value.real())) return text;
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  double read = 0;
  std::from_chars(text.data(), text.data() + text.size(), read);
  return read == value.real() ? text : text + 'f';
}

std::string word(const std::string& name) {
  const bool is_plain = !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
                        std::ranges::all_of(name, is_word_character);
  return is_plain ? name : quote(name);
}

void describe_values(const std::vector<ir::Value*>& values, bool with_names, ListingLine& line) {
  for (const ir::Value* value : values) {
    line.results.push_back(fmt::format("%{}", value->id));
    line.types += (line.types.empty() ? "" : ", ") + name_of(value->type);
    if (with_names && !value->name.empty()) line.types += ' ' + quote(value->name);
  }
}

void list_block(const ir::Block& block, int depth, Listing& listing) {
  for (const auto& op : block.ops) {
    ListingLine line{.op = word(op->name), .depth = depth};
    describe_values(op->results, op->name != ir::kInputOp && op->name != ir::kParameterOp, line);
    for (const ir::Value* operand : op->operands) {
      line.operands.push_back(operand != nullptr ? fmt::format("%{}", operand->id) : "_");
    }
    for (const auto& [key, value] : op->attributes) {
      if (op->signature != nullptr && std::ranges::count(op->signature->attributes, key, &Field::name) == 0) continue;
      line.attributes +=
          fmt::format("{}{} = {}", line.attributes.empty() ? "" : ", ", word(key), attribute_text(value));
    }
    listing.push_back(std::move(line));
    for (const ir::Block& region : op->regions) {
      describe_values(region.arguments, true, listing.emplace_back(ListingLine{.op = "region", .depth = depth + 1}));
      list_block(region, depth + 2, listing);
    }
  }
}

}  // namespace

Listing list_program(const ir::Program& program) {
  Listing listing;
  list_block(program.body, 0, listing);
  return listing;
}

std::string to_text(const Listing& listing) {
  std::string text;
  for (const ListingLine& line : listing) {
    text.append(2 * static_cast<size_t>(line.depth), ' ');
    if (!line.results.empty()) text += fmt::format("{} = ", fmt::join(line.results, ", "));
    text += fmt::format("{}({})", line.op, fmt::join(line.operands, ", "));
    if (!line.attributes.empty()) text += fmt::format(" {{{}}}", line.attributes);
    if (!line.types.empty()) text += " : " + line.types;
    if (!line.comment.empty()) text += "  // " + line.comment;
    text += '\n';
  }
  return printable(text);
}

std::string to_dot(const Listing& listing) {
  std::string text = "digraph program {\n  node [shape=box];\n";
  std::unordered_map<std::string_view, size_t> producers;
  for (size_t index = 0; index < listing.size(); ++index) {
    const ListingLine& line = listing[index];
    std::vector<std::string> label;
    for (const std::string& part : {line.op, line.types, line.comment}) {
      std::string safe;
      for (const char c : quote(printable(part))) safe += c == '&' ? "&amp;" : std::string(1, c);  // DOT reads entities
      if (!part.empty()) label.push_back(safe.substr(1, safe.size() - 2));
    }
    text += fmt::format("  n{} [label=\"{}\"];\n", index, fmt::join(label, "\\n"));
    for (const std::string& operand : line.operands) {
      // An operand may be followed by a description of how it is read.
      const auto producer = producers.find(std::string_view(operand).substr(0, operand.find(' ')));
      if (producer != producers.end()) text += fmt::format("  n{} -> n{};\n", producer->second, index);
    }
    for (const std::string& result : line.results) producers[result] = index;
  }
  return text + "}\n";
}

}  // namespace pirogue
