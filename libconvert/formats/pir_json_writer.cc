#include <cmath>
#include <nlohmann/json.hpp>

#include "libconvert/formats/dtype_codes.h"
#include "libconvert/formats/pir_json.h"

// The text is put together directly: a document tree would take most of a translation's time.
namespace pirogue {
namespace {

std::string string_json(const std::string& text) try {
  return nlohmann::json(text).dump();
} catch (const nlohmann::json::exception&) {
  throw Error("the name {} is not UTF-8, so JSON cannot hold it", quote(text));
}

template <typename Data>
std::string tagged(std::string_view tag, const Data& data) {
  return fmt::format(R"({{"#":"{}","D":{}}})", tag, data);
}

template <typename Items, typename Spell>
std::string array_json(const Items& items, Spell spell) {
  std::string text = "[";
  for (const auto& item : items) text.append(text.size() > 1 ? "," : "").append(spell(item));
  return text + "]";
}

std::string sizes_json(const Shape& shape) {
  return array_json(shape, [](Dim size) { return std::to_string(size.value_or(-1)); });
}

std::string tensor_json(const TensorType& type) {
  return tagged("0.t_dtensor",
                fmt::format(R"([{{"#":"{}"}},{},"NCHW",[],0])", codes_of(type.dtype).json, sizes_json(type.shape)));
}

std::string type_json(const ir::Type& type, bool optional) {
  if (type.kind == ir::Type::Kind::kList) return tagged("0.t_vec", array_json(type.tensors, tensor_json));
  if (type.is_array()) {
    const TensorType& entry = type.tensors[0];
    return tagged("1.t_dense_tensor_array",
                  fmt::format(R"([{{"#":"{}"}},{},"NCHW"])", codes_of(entry.dtype).json, sizes_json(entry.shape)));
  }
  if (optional && type.kind == ir::Type::Kind::kNone) return R"({"#":"NULL"})";
  require(type.is_tensor(), "the type of its result cannot be worked out");
  return tensor_json(type.tensor());
}

std::string real_json(std::string_view tag, double value) {
  if (std::isfinite(value)) return tagged(tag, nlohmann::json(value).dump());
  // Paddle writes "NaN", but reads only "NAN".
  return fmt::format(R"({{"#":"{}","VD":"{}"}})", tag, std::isnan(value) ? "NAN" : value > 0 ? "INF" : "-INF");
}

std::string complex_json(const ir::Attribute& value) {
  const ir::Attribute::List& parts = value.list();
  require(parts.size() == 2 && std::isfinite(parts[0].real()) && std::isfinite(parts[1].real()),
          "{} is not a finite complex number", value);
  return tagged("0.a_c128", nlohmann::json::array({parts[0].real(), parts[1].real()}).dump());
}

std::string attribute_json(FieldType type, const ir::Attribute& value) {
  const auto list_of = [&](FieldType item_type) {
    const ir::Attribute::List items = value.is<ir::Attribute::List>() ? value.list() : ir::Attribute::List{value};
    return tagged("0.a_array",
                  array_json(items, [&](const ir::Attribute& item) { return attribute_json(item_type, item); }));
  };
  switch (type) {
    case FieldType::kBool: return tagged("0.a_bool", value.flag());
    case FieldType::kI32:
      require(value.integer() == static_cast<int32_t>(value.integer()), "{} does not fit 32 bits", value);
      return tagged("0.a_i32", value.integer());
    case FieldType::kI64: return tagged("0.a_i64", value.integer());
    case FieldType::kF32: return real_json("0.a_f32", static_cast<float>(value.real()));
    case FieldType::kI32s: return list_of(FieldType::kI32);
    case FieldType::kI64s: return list_of(FieldType::kI64);
    case FieldType::kF32s: return list_of(FieldType::kF32);
    case FieldType::kStrs: return list_of(FieldType::kStr);
    case FieldType::kF64s:
    case FieldType::kScalars: return list_of(FieldType::kF64);
    case FieldType::kInts: return tagged("1.a_intarray", fmt::format("[{}]", fmt::join(value.ints(), ",")));
    case FieldType::kF64:
      if (value.is<ir::Attribute::List>()) return complex_json(value);
      if (value.is<int64_t>() && std::abs(value.real()) >= 0x1p53) return attribute_json(FieldType::kI64, value);
      return real_json("0.a_f64", value.real());
    // Paddle's kernels take a Scalar of any type, but its passes crash on any but the float32 that it writes itself.
    case FieldType::kScalar: return attribute_json(value.is_float32() ? FieldType::kF32 : FieldType::kF64, value);
    case FieldType::kDType:
      return tagged("1.a_dtype", string_json(value.dtype() ? value.text() : "Undefined(ALL_DTYPE)"));
    case FieldType::kPlace: return tagged("1.a_place", value.text() == "cpu" ? R"([1,0,""])" : R"([0,0,""])");
    default: return tagged("0.a_str", string_json(value.text()));
  }
}

// Later releases widened some attributes.
FieldType lossless(FieldType type, const ir::Attribute& value) {
  if (type == FieldType::kF32 && !value.is_float32()) return FieldType::kF64;
  const bool is_wide_list = type == FieldType::kF32s && value.is<ir::Attribute::List>() &&
                            !std::ranges::all_of(value.list(), &ir::Attribute::is_float32);
  return is_wide_list ? FieldType::kF64s : type;
}

std::string op_tag(std::string_view name) {
  const std::string_view dialect = name.substr(0, name.find('.'));
  const auto* known = std::ranges::find(kJsonDialects, dialect);
  if (known == kJsonDialects.end()) return std::string(name);
  return fmt::format("{}{}", known - kJsonDialects.begin(), name.substr(dialect.size()));
}

class Writer {
 public:
  Writer(const ir::Program& program, const Target& target) : target_(target), ids_(program.value_count()) {}

  std::string region_json(const ir::Block& block) {
    const int64_t number = regions_++;
    const std::string arguments = array_json(block.arguments, [&](const ir::Value* argument) {
      return fmt::format(R"({{"#":{},"TT":{}}})", ids_[argument->index] = --last_argument_id_,
                         type_json(argument->type, false));
    });
    const std::string ops = array_json(block.ops, [&](const auto& op) {
      return '\n' + (op->regions.empty() ? within(name_of(op->source), [&] { return op_json(*op); }) : op_json(*op));
    });
    return fmt::format(R"({{"#":"region_{0}","blocks":[{{"#":"block_{0}","args":{1},"ops":{2}}}]}})", number, arguments,
                       ops);
  }

 private:
  std::string op_json(const ir::Op& op) {
    if (op.name == ir::kParameterOp) {
      return fmt::format(R"({{"#":"p","A":[0,1,1,{}],"DA":[],"O":{},"OA":[{:d},0,1],"QA":[]}})",
                         string_json(op.attribute("parameter_name").text()), result_json(op.results[0], false),
                         op.attribute("persistable").flag());
    }
    const auto [fields, is_new] = fields_.try_emplace(op.signature);
    if (is_new) fields->second = attributes_in(target_.oldest, *op.signature);
    const std::string attributes = array_json(fields->second, [&](const Field& field) {
      const ir::Attribute value = attribute(op, field);
      const FieldType type = target_.is_pirogue ? lossless(field.type, value) : field.type;
      return fmt::format(R"({{"AT":{},"N":"{}"}})", attribute_json(type, value), field.name);
    });
    const std::string operands = array_json(op.operands, [&](const ir::Value* operand) {
      return fmt::format(R"({{"%":{}}})", operand != nullptr ? ids_[operand->index] : 0);
    });
    const std::string results = array_json(op.results, [&](ir::Value* const& result) {
      const size_t place = &result - op.results.data();
      const bool optional = place < op.signature->results.size() && op.signature->results[place].optional;
      return result_json(result, op.name != ir::kInputOp, optional);
    });
    const std::string regions = array_json(op.regions, [&](const ir::Block& block) { return region_json(block); });
    return fmt::format(R"({{"#":"{}","A":{},"I":{},"O":{}{}}})", op_tag(op.name), attributes, operands, results,
                       op.regions.empty() ? "" : R"(,"regions":)" + regions);
  }

  // Some attributes only repeat what the program says elsewhere.
  ir::Attribute attribute(const ir::Op& op, const Field& field) {
    const std::string_view name = field.name;
    if (op.name == ir::kOutputOp && name == "col") return outputs_++;
    if (op.name == ir::kInputOp && name == "dtype") return op.results[0]->type.tensor().dtype;
    if (op.name == ir::kInputOp && name == "shape") {
      Ints sizes;
      for (const Dim size : op.results[0]->type.tensor().shape) sizes.push_back(size.value_or(-1));
      return sizes;
    }
    return field.fallback && find_named(op.attributes, name) == nullptr ? *field.fallback : op.attribute(name);
  }

  std::string result_json(const ir::Value* result, bool with_name, bool optional = false) {
    std::string own_keys =
        with_name && !result->name.empty() ? fmt::format(R"(,"{}":{})", kValueNameKey, string_json(result->name)) : "";
    if (!with_name && result->type.lod_levels > 0)
      own_keys = fmt::format(R"(,"{}":{})", kLodLevelsKey, result->type.lod_levels);
    return fmt::format(R"({{"%":{},"TT":{}{}}})", ids_[result->index] = ++last_id_, type_json(result->type, optional),
                       own_keys);
  }

  Target target_;
  std::map<const Signature*, std::vector<Field>> fields_;
  std::vector<int64_t> ids_;
  int64_t last_id_ = 0;
  int64_t last_argument_id_ = 0;
  int64_t regions_ = 0;
  int64_t outputs_ = 0;
};

}  // namespace

std::string write_pir_json(const ir::Program& program, const Target& target) {
  const auto version = static_cast<int>(target.oldest);
  const bool is_new = program.semantics == ir::Semantics::kFrom31;
  const std::string semantics =
      is_new == (version > 1) ? ""
                              : fmt::format(R"("{}":"{}",)", kSemanticsKey, is_new ? kNewSemantics : kOldSemantics);
  return fmt::format(R"({{"base_code":{{"magic":"pir",{}"trainable":true,"version":{}}},"program":{{"regions":[{}]}}}})"
                     "\n",
                     semantics, version, Writer(program, target).region_json(program.body));
}

}  // namespace pirogue
