#include "libconvert/ir/canonical.h"

#include <absl/container/flat_hash_map.h>

#include <map>

#include "libconvert/ir/definitions.h"

namespace pirogue::ir {
namespace {

// A loop's argument or result, by its place among the loop's values.
struct LoopValue {
  const Op* loop = nullptr;
  size_t place = 0;
};

class Canonicalizer {
 public:
  explicit Canonicalizer(const Program& program)
      : definitions_(program), names_(program.value_count()), arguments_(program.value_count()) {
    walk(program.body, [&](const Op& op) {
      for (size_t i = 0; op.name == kWhileOp && i < op.results.size(); ++i)
        arguments_[op.regions[0].arguments[i]->index] = {&op, i};
    });
  }

  void add_root(const Op& op, const std::string& heading) {
    const std::string name = visit(op.operands[0]);
    lines_.push_back({fmt::format("{} = {}", heading, name), op.source});
    for (; !open_loops_.empty(); open_loops_.pop_front()) {
      const auto [loop, place] = open_loops_.front();
      const std::string next = visit(yielded(loop->regions[0])[place + 1]);
      const std::string condition = visit(yielded(loop->regions[0])[0]);
      lines_.push_back(
          {fmt::format("next {} = {} while {}", names_[loop->regions[0].arguments[place]->index], next, condition),
           loop->source});
    }
  }

  std::vector<CanonicalLine> take_lines() { return std::move(lines_); }

 private:
  // Without recursion, since a chain of ops may be very long.
  std::string visit(Value* root) {
    for (std::vector<Value*> path{root}; !path.empty();) {
      Value* const value = path.back();
      missing_.clear();
      std::string name = names_[value->index].empty() ? describe(value) : names_[value->index];
      if (missing_.empty()) {
        names_[value->index] = std::move(name);
        path.pop_back();
      }
      path.insert(path.end(), missing_.rbegin(), missing_.rend());
    }
    return names_[root->index];
  }

  const std::string& use(Value* value) {
    static const std::string kAbsent = "_";
    if (value == nullptr) return kAbsent;
    if (names_[value->index].empty()) missing_.push_back(value);
    return names_[value->index];
  }

  // The same text always gets the same number.
  std::string line(const std::string& text, const Source& source, bool may_repeat = true) {
    if (!missing_.empty()) return {};
    std::string name = fmt::format("%{}", lines_.size() + 1);
    if (may_repeat) {
      const auto [entry, is_new] = numbers_.emplace(text, name);
      if (!is_new) return entry->second;
    }
    lines_.push_back({fmt::format("{} = {}", name, text), source});
    return name;
  }

  static std::string numbers_text(const Attribute::List& items) {
    std::vector<std::string> texts;
    for (const Attribute& item : items)
      texts.push_back(name_of(item.is<int64_t>() && std::abs(item.real()) > 0x1p53 ? item : Attribute(item.real())));
    return fmt::format("{}", fmt::join(texts, ", "));
  }

  // An operand that stands for an attribute counts only by its numbers, and those beyond 32 bits all mean "to the end".
  std::string mutable_text(const Field& field, Value* value) {
    std::vector<std::string> texts;
    for (Value* entry : definitions_.entries(value)) {
      std::optional<Attribute::List> items = definitions_.constant(entry);
      for (size_t i = 0; items && field.type == FieldType::kInts && i < items->size(); ++i)
        (*items)[i] = std::clamp<double>((*items)[i].real(), -INT32_MAX, INT32_MAX);
      texts.push_back(items ? numbers_text(*items) : use(entry));
    }
    return fmt::format("[{}]", fmt::join(texts, ", "));
  }

  std::string op_text(const Op& op) {
    std::vector<std::string> parts;
    for (size_t i = 0; i < op.operands.size(); ++i) {
      const Field* field =
          op.signature != nullptr && i < op.signature->operands.size() ? &op.signature->operands[i] : nullptr;
      const bool is_mutable = field != nullptr && field->type != FieldType::kTensor && op.operands[i] != nullptr;
      parts.push_back(is_mutable ? fmt::format("{} = {}", field->name, mutable_text(*field, op.operands[i]))
                                 : use(op.operands[i]));
    }
    std::map<std::string_view, Attribute> attributes;
    if (op.signature == nullptr) attributes.insert(op.attributes.begin(), op.attributes.end());
    for (const Field& field : op.signature != nullptr ? op.signature->attributes : std::vector<Field>()) {
      const bool is_given = field.fallback || find_named(op.attributes, field.name) != nullptr;
      if (!is_given || field.type == FieldType::kPlace || field.name == "infer_flags") continue;
      const Attribute& value = op.attribute(field.name);
      attributes[field.name] = field.type == FieldType::kBool ? value.flag() : value;
    }
    for (const auto& [name, value] : attributes) parts.push_back(fmt::format("{} = {}", name, value));
    return fmt::format("{}({})", op.name, fmt::join(parts, ", "));
  }

  std::string describe(Value* value) {
    if (const LoopValue argument = arguments_[value->index]; argument.loop != nullptr) {
      const std::string first = use(argument.loop->operands[argument.place + 1]);
      const std::string text = fmt::format("loop value from {} if {}", first, use(argument.loop->operands[0]));
      if (missing_.empty()) open_loops_.push_back(argument);
      return line(text, argument.loop->source, false);
    }
    const Op* definer = definitions_.op_of(value);
    if (definer == nullptr) return "argument";
    const Op& op = *definer;
    const size_t place = std::ranges::find(op.results, value) - op.results.begin();
    if (op.name == kInputOp || op.name == kParameterOp)
      return line(
          fmt::format("{} {} : {}", op.name == kInputOp ? "input" : "parameter", quote(value->name), value->type),
          op.source);
    if (op.name == "pd_op.assign" && op.operands.size() == 1) return use(op.operands[0]);
    if (op.name == kWhileOp) return "last " + use(op.regions[0].arguments[place]);
    if (op.name == kIfOp) {
      const std::array choices{use(op.operands[0]), use(yielded(op.regions[0])[place]),
                               use(yielded(op.regions[1])[place])};
      return line(fmt::format("if {} then {} else {}", choices[0], choices[1], choices[2]), op.source);
    }
    if (op.name == "builtin.slice" || op.name == "builtin.split") {
      const size_t entry = op.name == "builtin.split" ? place : op.attribute("index").integer();
      const Op* combine = definitions_.op_of(op.operands[0], "builtin.combine");
      return combine != nullptr && entry < combine->operands.size() ? use(combine->operands[entry])
                                                                    : fmt::format("{}[{}]", use(op.operands[0]), entry);
    }
    if (op.name == "builtin.combine") {
      std::vector<std::string> entries;
      for (Value* entry : op.operands) entries.push_back(use(entry));
      return fmt::format("[{}]", fmt::join(entries, ", "));
    }
    if (const std::optional<Attribute::List> items = definitions_.constant(value)) {
      const bool is_uniform =
          std::ranges::all_of(*items, [&](const Attribute& item) { return name_of(item) == name_of(items->front()); });
      return fmt::format("{}({})", value->type,
                         numbers_text(is_uniform && !items->empty() ? Attribute::List{items->front()} : *items));
    }
    const std::string name = line(op_text(op), op.source);
    return place == 0 ? name : fmt::format("{}.{}", name, place);
  }

  Definitions definitions_;
  std::vector<CanonicalLine> lines_;
  std::vector<std::string> names_;    // by value
  std::vector<LoopValue> arguments_;  // by value
  std::vector<Value*> missing_;       // the operands that describe() met without a name
  std::deque<LoopValue> open_loops_;
  absl::flat_hash_map<std::string, std::string> numbers_;
};

}  // namespace

std::vector<CanonicalLine> canonical_lines(const Program& program) {
  Canonicalizer canonicalizer(program);
  for (const Op* op : program.ops_named(kOutputOp))
    canonicalizer.add_root(*op, "output " + quote(op->attribute("name").text()));
  std::map<std::string, const Op*> updates;
  for (const Op* op : program.ops_named(kUpdateOp)) updates[op->attribute("parameter_name").text()] = op;
  for (const auto& [name, op] : updates) canonicalizer.add_root(*op, "update " + quote(name));
  return canonicalizer.take_lines();
}

}  // namespace pirogue::ir
