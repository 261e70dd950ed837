#include "libconvert/core/listing.h"

namespace pirogue::core {
namespace {

template <typename T>
std::string field_text(const T& field) {
  return fmt::format("{}", field);
}

std::string field_text(std::string_view name) { return quote(name); }

std::string field_text(const Window& window) {
  return fmt::format("(kernel {}, stride {}, dilation {}, pad {})", window.kernel, window.stride, window.dilation,
                     window.pad);
}

std::string field_text(const Tensor& tensor) {
  constexpr int64_t kMostShown = 8;
  if (tensor.count() > kMostShown) return "[...]";
  return with_wide_type(tensor.dtype(), [&]<typename Wide>(Wide) {
    const std::vector<Wide> elements = tensor.elements<Wide>();
    return name_of(ir::Attribute(ir::Attribute::List(elements.begin(), elements.end())));
  });
}

template <typename Kind>
std::string fields_text(const Kind& op) {
  std::vector<std::string> entries;
  std::string_view names = Kind::kFieldNames;
  [[maybe_unused]] const auto add = [&](const auto& field) {
    const std::string_view name = names.substr(0, names.find(','));
    names.remove_prefix(std::min(name.size() + 2, names.size()));
    // The line shows these elsewhere.
    if (name != "fn" && name != "shape" && name != "declared")
      entries.push_back(fmt::format("{} = {}", name, field_text(field)));
  };
  std::apply([&](const auto&... fields) { (add(fields), ...); }, op.fields());
  return fmt::format("{}", fmt::join(entries, ", "));
}

}  // namespace

std::string_view op_name(Value value) {
  if (const auto* op = value.as<Elementwise>()) return name_of(op->fn);
  return std::visit([](const auto& op) { return op.kName; }, value->op);
}

ListingLine describe(Value value) {
  return {.op = std::string(op_name(value)),
          .attributes = std::visit([](const auto& op) { return fields_text(op); }, value->op),
          .types = name_of(value.type()),
          .comment = value->source != nullptr && !value->inputs.empty() ? name_of(value->source->source) : ""};
}

Listing list_graph(Inputs outputs, absl::FunctionRef<std::string(Value)> suffix) {
  Listing listing;
  absl::flat_hash_map<size_t, std::string> names;
  const auto named = [&](Inputs values) {
    std::vector<std::string> result;
    for (const Value value : values) result.push_back(names.at(value->id));
    return result;
  };
  for (const Value value : in_order(outputs, Constants::kWhole)) {
    ListingLine& line = listing.emplace_back(describe(value));
    line.results = {names[value->id] = fmt::format("%{}", listing.size())};
    line.operands = named(value->inputs);
    line.types += suffix(value);
  }
  listing.push_back({.op = "return", .operands = named(outputs)});
  return listing;
}

}  // namespace pirogue::core
