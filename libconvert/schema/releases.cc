#include "libconvert/schema/releases.h"

#include <map>

#include "libconvert/schema/table_syntax.h"

namespace pirogue {
namespace {

using table_syntax::split;
using table_syntax::take;

struct Change {
  Release release;
  std::vector<Field> attributes;  // none if the op is gone
};

const std::multimap<std::string_view, Change>& changes() {
  static const auto kChanges = [] {
    std::multimap<std::string_view, Change> by_op;
    for (std::string_view row : split(table_text::kReleases, '\n')) {
      if (row.starts_with('#')) continue;
      Change change{find_release(split(take(row, '|'), ' ').at(0)).value()};
      const std::vector<std::string_view> ops = split(take(row, '|'), ' ');
      for (const std::string_view text : split(row, ' ')) {
        if (text != "gone") change.attributes.push_back(table_syntax::parse_field(text));
      }
      for (const std::string_view op : ops) by_op.emplace(op, change);
    }
    return by_op;
  }();
  return kChanges;
}

}  // namespace

std::optional<Release> find_release(std::string_view name) {
  const auto* found = std::ranges::find(kReleaseNames, name);
  return found != kReleaseNames.end() ? std::optional(static_cast<Release>(found - kReleaseNames.begin()))
                                      : std::nullopt;
}

bool has_op(Release release, const Signature& op) {
  if (op.name.starts_with("legacy.") || find_release(op.since).value_or(Release::k30) > release) return false;
  const auto [begin, end] = changes().equal_range(op.short_name());
  return std::none_of(begin, end, [&](const auto& entry) {
    return entry.second.release <= release && entry.second.attributes.empty();
  });
}

std::vector<Field> attributes_in(Release release, const Signature& op) {
  std::vector<Field> fields = op.attributes;
  for (auto [entry, end] = changes().equal_range(op.short_name()); entry != end; ++entry) {
    if (entry->second.release > release) continue;
    for (const Field& changed : entry->second.attributes) {
      const auto old = std::ranges::find(fields, changed.name, &Field::name);
      if (old == fields.end()) {
        fields.push_back(changed);
      } else {
        old->type = changed.type;
      }
    }
  }
  return fields;
}

const Signature* find_declared_legacy_op(std::string_view type) {
  static const auto kOps = [] {
    std::map<std::string_view, Signature> ops;
    for (std::string_view row : split(table_text::kLegacyOps, '\n')) {
      if (row.starts_with('#')) continue;
      const std::string_view name = split(take(row, '|'), ' ').at(0);
      ops[name].name = name;
      table_syntax::parse_fields(row, ops[name]);
    }
    return ops;
  }();
  const auto found = kOps.find(type);
  return found != kOps.end() ? &found->second : nullptr;
}

}  // namespace pirogue
