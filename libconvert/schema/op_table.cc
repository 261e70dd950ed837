#include "libconvert/schema/op_table.h"

#include "libconvert/schema/table_syntax.h"

#include <absl/container/flat_hash_map.h>
#include <algorithm>
#include <array>
#include <cctype>

namespace pirogue {

namespace {

using table_syntax::parse_fields;
using table_syntax::split;
using table_syntax::take;

constexpr std::string_view kPaddleDialect = "pd_op.";

Signature parse_row(std::string_view row) {
  Signature signature;
  const std::vector<std::string_view> heading = split(take(row, '|'), ' ');
  const std::string_view name = heading.at(0);
  if (heading.size() > 1) signature.since = heading[1];
  signature.name = std::string(name.find('.') == std::string_view::npos ? kPaddleDialect : "").append(name);
  signature.legacy_ops = split(take(row, '|'), ' ');
  parse_fields(row, signature);
  return signature;
}

std::string_view without_dialect(std::string_view name) {
  return name.starts_with(kPaddleDialect) ? name.substr(kPaddleDialect.size()) : name;
}

using Index = absl::flat_hash_map<std::string_view, const Signature*>;

struct Table {
  std::vector<Signature> rows;
  Index by_name;
  Index by_legacy_name;

  Table() {
    const std::vector<std::string_view> lines = split(table_text::kOps, '\n');
    rows.reserve(lines.size());
    for (Index* index : {&by_name, &by_legacy_name}) index->reserve(lines.size());
    for (const std::string_view line : lines) {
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
