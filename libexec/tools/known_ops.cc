#include "libexec/tools/known_ops.h"

#include "libconvert/schema/releases.h"
#include "libexec/tools/json_text.h"

namespace pirogue {
namespace {

std::vector<const Signature*> sorted_ops() {
  std::vector<const Signature*> ops;
  for (const Signature& op : all_signatures()) ops.push_back(&op);
  std::ranges::sort(ops, {}, &Signature::name);
  return ops;
}

std::vector<std::string_view> releases_with(const Signature& op) {
  std::vector<std::string_view> names;
  for (const Release release : {Release::k30, Release::k31, Release::k32, Release::k33}) {
    if (has_op(release, op)) names.push_back(name_of(release));
  }
  return names;
}

std::string releases_text(const Signature& op) {
  const std::vector<std::string_view> names = releases_with(op);
  return names.empty()       ? "none"
         : names.size() == 1 ? std::string(names[0])
                             : fmt::format("{}-{}", names[0], names.back());
}

std::string fields_text(const std::vector<Field>& fields) {
  std::vector<std::string> texts;
  for (const Field& field : fields) {
    if (field.type != FieldType::kPlace)
      texts.push_back(fmt::format("{}{}{}", field.name, field.is_list ? "[]" : "", field.optional ? "?" : ""));
  }
  return fmt::format("{}", fmt::join(texts, " "));
}

}  // namespace

std::string known_ops_text() {
  size_t width = 0;
  for (const Signature& op : all_signatures()) width = std::max(width, op.name.size());
  std::string text =
      "ops that can be translated, run and sharded, the releases of Paddle 3 that have them, and their legacy names\n";
  for (const Signature* op : sorted_ops())
    text += fmt::format("  {:{}}  {:7}  {}\n", op->name, width, releases_text(*op), fmt::join(op->legacy_ops, ", "));
  return text;
}

std::string known_ops_json() {
  Json ops = Json::array();
  for (const Signature& op : all_signatures())
    ops.push_back({{"name", op.name}, {"legacy", op.legacy_ops}, {"releases", releases_with(op)}});
  return json_text({{"ops", ops}});
}

std::string known_ops_markdown() {
  std::string text =
      "# Ops\n\n`pirogue ops --markdown` writes this table. Each op can be run and sharded; [Coverage](coverage.md) "
      "lists the forms\n"
      "that are refused. `[]` marks a list and `?` what is optional.\n\n"
      "| Op | Paddle 3 | Legacy ops | Operands | Attributes | Results |\n|---|---|---|---|---|---|\n";
  for (const Signature* op : sorted_ops()) {
    text += fmt::format("| {} | {} | {} | {} | {} | {} |\n", op->short_name(), releases_text(*op),
                        fmt::join(op->legacy_ops, " "), fields_text(op->operands), fields_text(op->attributes),
                        fields_text(op->results));
  }
  return text;
}

}  // namespace pirogue
