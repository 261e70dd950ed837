#include "libconvert/ir/listing.h"

#include <unordered_map>

namespace pirogue {
namespace {

void describe_values(const std::vector<ir::Value*>& values, ListingLine& line) {
  std::vector<std::string> types;
  std::vector<std::string> names;
  for (const ir::Value* value : values) {
    line.results.push_back(fmt::format("%{}", value->id));
    types.push_back(name_of(value->type));
    if (!value->name.empty()) names.push_back(quote(value->name));
  }
  line.types = fmt::format("{}", fmt::join(types, ", "));
  line.comment = fmt::format("{}", fmt::join(names, ", "));
}

void list_block(const ir::Block& block, int depth, Listing& listing) {
  for (const auto& op : block.ops) {
    ListingLine line{.op = op->name, .depth = depth};
    describe_values(op->results, line);
    for (const ir::Value* operand : op->operands) {
      line.operands.push_back(operand != nullptr ? fmt::format("%{}", operand->id) : "_");
    }
    for (const auto& [key, value] : op->attributes) {
      line.attributes += fmt::format("{}{} = {}", line.attributes.empty() ? "" : ", ", key, value);
    }
    listing.push_back(std::move(line));
    for (const ir::Block& region : op->regions) {
      describe_values(region.arguments, listing.emplace_back(ListingLine{.op = "region", .depth = depth + 1}));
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
