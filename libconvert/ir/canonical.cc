#include "libconvert/ir/canonical.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>
#include <map>

#include "libconvert/ir/definitions.h"

namespace pirogue::ir {
namespace {

// A loop's argument or result, by its place among the loop's values.
struct LoopValue {
  const Op* loop = nullptr;
  size_t place = 0;
};

bool has_doubles(const Op& op) {
  return std::ranges::any_of(op.results, [](const Value* result) {
    return result->type.is_tensor() && size_of(result->type.tensor().dtype) >= 8;
  });
}

class Canonicalizer {
 public:
  Canonicalizer(const Program& program, absl::FunctionRef<bool(const Op&)> is_random)
      : is_random_(is_random), definitions_(program), names_(program.value_count()), arguments_(program.value_count()) {
    walk(program.body, [&](const Op& op) {
      for (size_t i = 0; op.name == kWhileOp && i < op.results.size(); ++i)
        arguments_[op.regions[0].arguments[i]->index] = {&op, i};
    });
  }

  void add_input(const Op& op) { visit(op.results[0]); }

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

  // Every digit counts, but not whether a number is spelled as a float or an integer.
  static std::string exact_text(const Attribute& value) {
    if (value.is<Attribute::List>()) return fmt::format("[{}]", numbers_text(value.list()));
    if (value.is<bool>() || value.is<int64_t>()) return std::to_string(value.integer());
    if (!value.is<double>()) return name_of(value);
    const bool is_whole = std::trunc(value.real()) == value.real() && std::abs(value.real()) < 0x1p63;
    return is_whole ? std::to_string(value.integer()) : fmt::format("{}", value.real());
  }

  static std::string numbers_text(const Attribute::List& items) {
    std::vector<std::string> texts;
    for (const Attribute& item : items) texts.push_back(exact_text(item));
    return fmt::format("{}", fmt::join(texts, ", "));
  }

  // An operand that stands for an attribute counts only by its numbers, and bounds beyond 32 bits all mean "to the
  // end".
  std::string mutable_text(const Field& field, Value* value) {
    std::vector<std::string> texts;
    for (Value* entry : definitions_.entries(value)) {
      std::optional<Attribute::List> items = definitions_.constant(entry);
      for (size_t i = 0; items && (field.name == "starts" || field.name == "ends") && i < items->size(); ++i)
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
      const bool is_mutable = field != nullptr && op.operands[i] != nullptr &&
                              (field->type != FieldType::kTensor || op.name == "pd_op.full_with_tensor");
      if (field != nullptr && field->name == "dropout_state_in") continue;
      parts.push_back(is_mutable ? fmt::format("{} = {}", field->name, mutable_text(*field, op.operands[i]))
                                 : use(op.operands[i]));
    }
    std::map<std::string_view, Attribute> attributes;
    if (op.signature == nullptr) attributes.insert(op.attributes.begin(), op.attributes.end());
    for (const Field& field : op.signature != nullptr ? op.signature->attributes : std::vector<Field>()) {
      const bool is_given = field.fallback || find_named(op.attributes, field.name) != nullptr;
      if (!is_given || field.type == FieldType::kPlace || field.name == "infer_flags" ||
          op.name == "pd_op.create_array")
        continue;
      const Attribute& value = op.attribute(field.name);
      const bool is_rounded =
          value.is<double>() && !has_doubles(op) && (field.type == FieldType::kF32 || field.type == FieldType::kScalar);
      attributes[field.name] = field.type == FieldType::kBool ? value.flag()
                               : is_rounded                   ? Attribute(double{static_cast<float>(value.real())})
                                                              : value;
    }
    for (const auto& [name, value] : attributes) parts.push_back(fmt::format("{} = {}", name, exact_text(value)));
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
    if (op.name.starts_with("pd_op.assign") && !op.name.starts_with("pd_op.assign_value") && !op.operands.empty())
      return use(op.operands[0]);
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
      const bool is_uniform = std::ranges::all_of(
          *items, [&](const Attribute& item) { return exact_text(item) == exact_text(items->front()); });
      return fmt::format("{}({})", value->type,
                         numbers_text(is_uniform && !items->empty() ? Attribute::List{items->front()} : *items));
    }
    std::string& name = op_names_[&op];
    if (name.empty()) name = line(op_text(op), op.source, !is_random_(op));
    return place == 0 ? name : fmt::format("{}.{}", name, place);
  }

  absl::FunctionRef<bool(const Op&)> is_random_;
  Definitions definitions_;
  std::map<const Op*, std::string> op_names_;
  std::vector<CanonicalLine> lines_;
  std::vector<std::string> names_;    // by value
  std::vector<LoopValue> arguments_;  // by value
  std::vector<Value*> missing_;       // the operands that describe() met without a name
  std::deque<LoopValue> open_loops_;
  absl::flat_hash_map<std::string, std::string> numbers_;
};

}  // namespace

std::vector<CanonicalLine> canonical_lines(const Program& program, absl::FunctionRef<bool(const Op&)> is_random) {
  Canonicalizer canonicalizer(program, is_random);
  for (const Op* op : program.ops_named(kInputOp)) canonicalizer.add_input(*op);
  for (const Op* op : program.ops_named(kOutputOp))
    canonicalizer.add_root(*op, "output " + quote(op->attribute("name").text()));
  std::map<std::string, const Op*> updates;
  for (const Op* op : program.ops_named(kUpdateOp)) updates[op->attribute("parameter_name").text()] = op;
  for (const auto& [name, op] : updates) canonicalizer.add_root(*op, "update " + quote(name));
  walk(program.body, [&](const Op& op) {
    if (op.name == "pd_op.assert") canonicalizer.add_root(op, "assertion");
  });
  return canonicalizer.take_lines();
}

}  // namespace pirogue::ir
