#include "libconvert/formats/pir_text.h"

#include <absl/container/flat_hash_map.h>

#include <charconv>

#include "libconvert/formats/text_scanner.h"
#include "libconvert/ir/listing.h"

namespace pirogue {
namespace {

constexpr std::array<std::string_view, 2> kSemanticsNames{"3.0", "3.1"};

std::optional<int64_t> number_in(std::string_view label) {
  int32_t number = 0;
  const auto [end, failure] = std::from_chars(label.data(), label.data() + label.size(), number);
  return failure == std::errc() && end == label.data() + label.size() ? std::optional<int64_t>(number) : std::nullopt;
}

// That of the pure op, for one that works in place.
const Signature* row_of(const ir::Op& op) {
  return op.signature != nullptr || !op.name.ends_with('_') ? op.signature
                                                            : find_signature(op.name.substr(0, op.name.size() - 1));
}

class Reader {
 public:
  Reader(std::string_view text, ir::Program& program) : scanner_(text), program_(program) {
    // Values without a number of their own count on from the highest in the file.
    int64_t highest = 0;
    for (size_t place = text.find('%'); place != std::string_view::npos; place = text.find('%', place + 1)) {
      int32_t number = 0;
      std::from_chars(text.data() + place + 1, text.data() + text.size(), number);
      highest = std::max<int64_t>(highest, number);
    }
    program.add_value({}, highest);
  }

  int64_t read() {
    if (!scanner_.accept_word("pirogue") || !scanner_.accept_word("ir")) scanner_.expected(quote(kTextHeading));
    const char* const place = scanner_.here();
    const int64_t version = scanner_.integer();
    if (version != kTextVersion)
      scanner_.fail(place, fmt::format("the format's version is {}; only {} is known", version, kTextVersion));
    if (scanner_.accept(',')) {
      if (!scanner_.accept_word("semantics")) scanner_.expected("'semantics'");
      if (scanner_.accept_word(kSemanticsNames[1])) {
        program_.semantics = ir::Semantics::kFrom31;
      } else if (!scanner_.accept_word(kSemanticsNames[0])) {
        scanner_.expected("3.0 or 3.1");
      }
    }
    while (!scanner_.at_end()) read_line();
    if (open_.size() > 1) scanner_.expected(fmt::format("{} to end the region", ir::kYieldOp));
    return version;
  }

 private:
  struct Definition {
    const char* place;
    std::string_view label;
    ir::Value* value;
  };
  struct OpenBlock {
    ir::Block* block;
    std::vector<std::string_view> labels;
  };

  void read_line() {
    const int64_t line = scanner_.line();
    std::vector<Definition> results;
    if (scanner_.peek() == '%') {
      scanner_.until('=', [&] {
        Definition& result = results.emplace_back(Definition{scanner_.here()});
        result.label = scanner_.label();
        result.value = program_.add_value({}, number_in(result.label));
        if (!number_in(result.label)) result.value->name = result.label;
      });
    }
    const char* const place = scanner_.here();
    auto op = std::make_unique<ir::Op>(ir::Op{.name = scanner_.name("the name of an op")});
    op->signature = find_signature(op->name);
    if (op->signature != nullptr) op->name = op->signature->name;
    if (op->name.find('.') == std::string::npos && op->name != "region") op->name.insert(0, "pd_op.");
    op->source = {op->name, -1, line};
    scanner_.expect('(');
    scanner_.until(')', [&] { op->operands.push_back(read_operand(op->source)); });
    if (scanner_.accept('{')) scanner_.until('}', [&] { read_attribute(*op); });
    const bool is_typed = scanner_.accept(':');
    for (size_t i = 0; is_typed && i < results.size(); ++i) {
      if (i > 0) scanner_.expect(',');
      results[i].value->type = scanner_.type();
      if (std::string name = scanner_.trailing_name(); !name.empty()) results[i].value->name = std::move(name);
    }
    for (const Definition& result : results) op->results.push_back(result.value);
    if (op->name == "region") {
      open_region(op->results, place);
    } else {
      add_op(std::move(op), place);
    }
    for (const Definition& result : results) {
      if (!values_.emplace(result.label, result.value).second)
        scanner_.fail(result.place, fmt::format("%{} is defined a second time", result.label));
      open_.back().labels.push_back(result.label);
    }
  }

  ir::Value* read_operand(const ir::Source& source) {
    const char* const place = scanner_.here();
    if (scanner_.accept_word("_")) return nullptr;
    if (scanner_.peek() == '%') {
      const std::string_view label = scanner_.label();
      const auto found = values_.find(label);
      if (found == values_.end())
        scanner_.fail(place, fmt::format("no op before this, in this or an outer region, defines %{}", label));
      return found->second;
    }
    const ir::Attribute value = scanner_.attribute();
    const DType dtype = value.is<double>() ? DType::kFloat32 : value.is<bool>() ? DType::kBool : DType::kInt64;
    ir::Block& block = *open_.back().block;
    ir::Op& constant =
        value.is<ir::Attribute::List>()
            ? program_.append(block, "full_int_array", {}, {{"value", value}})
            : program_.append(block, "full", {}, {{"shape", Ints{}}, {"value", value}, {"dtype", dtype}});
    constant.source = source;
    return constant.results[0];
  }

  void read_attribute(ir::Op& op) {
    const char* const place = scanner_.here();
    std::string key = scanner_.name("the name of an attribute");
    if (find_named(op.attributes, key) != nullptr) scanner_.fail(place, fmt::format("'{}' is given twice", key));
    // A slip of the pen would otherwise leave the default in force.
    const bool is_known = row_of(op) == nullptr || std::ranges::count(row_of(op)->attributes, key, &Field::name) > 0;
    if (!is_known) scanner_.fail(place, fmt::format("{} has no attribute '{}'", op.name, key));
    scanner_.expect('=');
    op.attributes.emplace_back(std::move(key), scanner_.attribute());
  }

  void open_region(const std::vector<ir::Value*>& arguments, const char* place) {
    const ir::Block& outer = *open_.back().block;
    if (outer.ops.empty()) scanner_.fail(place, "a region must follow its op");
    if (open_.size() >= ir::kMostNesting)
      scanner_.fail(place, fmt::format("regions are nested more than {} deep", ir::kMostNesting));
    ir::Block& region = outer.ops.back()->regions.emplace_back();
    region.arguments = arguments;
    open_.push_back({&region});
  }

  void add_op(std::unique_ptr<ir::Op> made, const char* place) {
    ir::Op& op = *open_.back().block->ops.emplace_back(std::move(made));
    if ((op.name == ir::kInputOp || op.name == ir::kParameterOp) && op.results.size() == 1) {
      const char* const key = op.name == ir::kInputOp ? "name" : "parameter_name";
      if (find_named(op.attributes, key) == nullptr) op.attributes.emplace_back(key, op.results[0]->name);
      if (!op.attribute(key).is<std::string>() || op.attribute(key).text().empty() || !op.results[0]->type.is_tensor())
        scanner_.fail(place, fmt::format("{} needs a name and the type of a tensor", op.name));
      op.results[0]->name = op.attribute(key).text();
    }
    if (row_of(op) != nullptr && op.name != ir::kIfOp && op.name != ir::kWhileOp) complete(op);
    if (op.name != ir::kYieldOp) return;
    if (open_.size() == 1) scanner_.fail(place, "there is no region to end");
    for (const std::string_view label : open_.back().labels) values_.erase(label);
    open_.pop_back();
  }

  // Optional operands, and any results, may be left off the end.
  void complete(ir::Op& op) {
    const Signature& row = *row_of(op);
    while (op.operands.size() < row.operands.size() && row.operands[op.operands.size()].optional)
      op.operands.push_back(nullptr);
    while (op.results.size() < row.results.size()) op.results.push_back(program_.add_value());
  }

  TextScanner scanner_;
  ir::Program& program_;
  std::vector<OpenBlock> open_{{&program_.body}};
  absl::flat_hash_map<std::string_view, ir::Value*> values_;
};

}  // namespace

int64_t read_pir_text(std::string_view text, ir::Program& program) { return Reader(text, program).read(); }

std::string write_pir_text(const ir::Program& program) {
  return fmt::format("{} {}, semantics {}\n{}", kTextHeading, kTextVersion,
                     kSemanticsNames[static_cast<size_t>(program.semantics)], to_text(list_program(program)));
}

}  // namespace pirogue
