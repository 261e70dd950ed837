#include <limits>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "libconvert/formats/dtype_codes.h"
#include "libconvert/formats/pir_json.h"

namespace pirogue {
namespace {

using nlohmann::json;

const std::string& text_of(const json& node) { return node.get_ref<const std::string&>(); }
const std::string& tag_of(const json& node) { return text_of(node.at("#")); }

const json::array_t& array_at(const json& node, const char* key) {
  static const json::array_t kAbsent;
  const auto found = node.find(key);
  return found == node.end() ? kAbsent : found->get_ref<const json::array_t&>();
}

std::optional<TensorType> read_tensor_type(const json& node, std::string_view tag = "0.t_dtensor") {
  if (tag_of(node) != tag) return std::nullopt;
  const json& parts = node.at("D");
  const DTypeCodes* codes = find_codes(&DTypeCodes::json, tag_of(parts.at(0)));
  if (codes == nullptr) return std::nullopt;
  TensorType type{codes->dtype, {}};
  for (const json& size : parts.at(1)) type.shape.push_back(Dim::from_file(size.get<int64_t>()));
  return type;
}

ir::Type read_type(const json& node) {
  if (tag_of(node) == "NULL") return {};
  if (std::optional<TensorType> tensor = read_tensor_type(node)) return ir::Type::of(std::move(*tensor));
  if (std::optional<TensorType> entry = read_tensor_type(node, "1.t_dense_tensor_array"))
    return {ir::Type::Kind::kArray, {std::move(*entry)}};
  if (tag_of(node) != "0.t_vec") return {ir::Type::Kind::kOther, {}};
  ir::Type list{ir::Type::Kind::kList, {}};
  for (const json& item : node.at("D")) {
    std::optional<TensorType> tensor = read_tensor_type(item);
    if (!tensor) return {ir::Type::Kind::kOther, {}};
    list.tensors.push_back(std::move(*tensor));
  }
  return list;
}

// Kinds that no known op takes come out as nothing.
ir::Attribute read_attribute(const json& node, int depth = 0) {
  require(depth < ir::kMostNesting, "an attribute is nested more than {} deep", ir::kMostNesting);
  if (node.is_boolean()) return node.get<bool>();
  if (node.is_number_integer()) return node.get<int64_t>();
  if (node.is_number()) return node.get<double>();
  if (node.is_string()) return text_of(node);
  if (node.is_array()) {
    ir::Attribute::List items;
    for (const json& item : node) items.push_back(read_attribute(item, depth + 1));
    return items;
  }
  const std::string& tag = tag_of(node);
  if (const auto special = node.find("VD"); special != node.end()) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    return *special == "INF" ? kInfinity : *special == "-INF" ? -kInfinity : std::numeric_limits<double>::quiet_NaN();
  }
  if (!tag.starts_with("0.a_") && !tag.starts_with("1.a_")) return {};
  const json& data = node.at("D");
  if (tag == "0.a_f32") return double{data.get<float>()};
  if (tag == "0.a_f64") return data.get<double>();
  if (tag == "1.a_scalar") return data.size() == 2 ? read_attribute(data.at(1), depth + 1) : ir::Attribute();
  if (tag == "1.a_place") return data.at(0) == 1 ? "cpu" : "any";
  if (tag == "1.a_dtype" && text_of(data).starts_with("Undefined")) return ir::kUndefinedDType;
  return read_attribute(data, depth + 1);
}

std::string full_name(const std::string& tag) {
  if (tag == "p") return std::string(ir::kParameterOp);
  const auto dialect = static_cast<size_t>(tag[0] - '0');
  return tag.size() > 2 && tag[1] == '.' && dialect < kJsonDialects.size()
             ? std::string(kJsonDialects[dialect]) + tag.substr(1)
             : tag;
}

class Reader {
 public:
  explicit Reader(ir::Program& program) : program_(program) {}

  void read_region(const json& region, ir::Block& block, int depth) {
    require(depth < ir::kMostNesting, "regions are nested more than {} deep", ir::kMostNesting);
    require(array_at(region, "blocks").size() <= 1, "a region has several blocks");
    for (const json& node : array_at(region, "blocks")) {
      const int64_t index = blocks_++;
      for (const json& argument : array_at(node, "args")) block.arguments.push_back(define(argument, "#"));
      for (const json& op_node : node.at("ops").get_ref<const json::array_t&>()) {
        ir::Op& op = *block.ops.emplace_back(std::make_unique<ir::Op>());
        op.name = full_name(tag_of(op_node));
        op.source = {op.name, index, std::ssize(block.ops) - 1};
        try {
          read_op(op_node, op, depth);
        } catch (Error& error) {
          if (op.regions.empty()) error.locate(name_of(op.source));
          throw;
        } catch (const json::exception& error) {
          throw Error("{}: it is malformed: {}", op.source, error.what());
        }
      }
    }
  }

 private:
  ir::Value* define(const json& node, const char* id_key) {
    const auto id = node.at(id_key).get<int64_t>();
    ir::Value* value = program_.add_value(read_type(node.at("TT")), id);
    value->name = node.value(kValueNameKey, "");
    value->type.lod_levels = node.value(kLodLevelsKey, 0);
    require(values_.emplace(id, value).second, "it defines %{} a second time", id);
    return value;
  }

  void read_parameter(const json& node, ir::Op& op) {
    op.results = {define(node.at("O"), "%")};
    op.results[0]->name = text_of(node.at("A").at(3));
    const bool persistable = !node.contains("OA") || read_attribute(node["OA"].at(0)).flag();
    op.attributes = {{"parameter_name", op.results[0]->name}, {"persistable", persistable}};
  }

  void read_op(const json& node, ir::Op& op, int depth) {
    op.signature = find_signature(op.name);
    if (tag_of(node) == "p") return read_parameter(node, op);
    for (const json& operand : array_at(node, "I")) {
      const auto id = operand.at("%").get<int64_t>();
      const auto found = values_.find(id);
      require(id == 0 || found != values_.end(), "it reads %{}, which no earlier op defines", id);
      op.operands.push_back(id == 0 ? nullptr : found->second);
    }
    for (const json& attribute : array_at(node, "A")) {
      const std::string& key = text_of(attribute.at("N"));
      if (key != "struct_name") op.attributes.emplace_back(key, read_attribute(attribute.at("AT")));
    }
    for (const json& region : array_at(node, "regions")) read_region(region, op.regions.emplace_back(), depth + 1);
    for (const json& result : array_at(node, "O")) op.results.push_back(define(result, "%"));
  }

  ir::Program& program_;
  std::unordered_map<int64_t, ir::Value*> values_;
  int64_t blocks_ = 0;
};

}  // namespace

int64_t read_pir_json(std::string_view text, ir::Program& program) try {
  const json file = json::parse(text);
  require(file.contains("base_code") && file["base_code"].value("magic", "") == "pir",
          "this is a JSON file, but not a Paddle program");
  const json& header = file["base_code"];
  const auto version = header.at("version").get<int64_t>();
  require(version >= 1 && version <= kNewestJsonVersion, "the format's version is {}; only 1 to {} are known", version,
          kNewestJsonVersion);
  if (header.value(kSemanticsKey, version > 1 ? kNewSemantics : kOldSemantics) == kNewSemantics)
    program.semantics = ir::Semantics::kFrom31;
  Reader(program).read_region(file.at("program").at("regions").at(0), program.body, 0);
  return version;
} catch (const json::parse_error& error) {
  if (error.byte > text.size()) throw Error("the JSON is cut short");
  throw Error("the JSON is malformed at byte {}", error.byte);
} catch (const json::exception& error) {
  throw Error("the program is malformed: {}", error.what());
}

}  // namespace pirogue
