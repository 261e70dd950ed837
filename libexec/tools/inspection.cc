#include "libexec/tools/inspection.h"

#include "libconvert/model/obstacles.h"
#include "libexec/tools/json_text.h"

namespace pirogue {
namespace {

using Ports = std::vector<std::pair<std::string, ir::Type>>;

Ports ports(const Model& model, std::string_view op_name) {
  Ports found;
  for (const ir::Op* op : model.program->ops_named(op_name))
    found.emplace_back(op->attribute("name").text(), op->results[0]->type);
  return found;
}

Json port_json(const std::string& name, const ir::Type& type) {
  Json port{{"name", name}, {"dtype", nullptr}, {"shape", nullptr}};
  if (!type.is_tensor()) return port;
  port["dtype"] = name_of(type.tensor().dtype);
  port["shape"] = Json::array();
  for (const Dim size : type.tensor().shape) port["shape"].push_back(size.value_or(-1));
  return port;
}

// The commonest first.
std::vector<std::pair<std::string, int64_t>> op_counts(const Model& model) {
  std::map<std::string, int64_t> counts;
  for (const ir::Source& op : model.file_ops) ++counts[op.type];
  std::vector<std::pair<std::string, int64_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  return sorted;
}

// Legacy files state the release that saved them, or 0.
std::string version_text(const Model& model) {
  const int64_t version = model.version;
  if (model.format != Format::kLegacy || version < 1000000) return std::to_string(version);
  return fmt::format("{}.{}.{}", version / 1000000, version / 1000 % 1000, version % 1000);
}

template <typename Rows>
std::string section(std::string_view title, const Rows& rows) {
  size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  std::string text = fmt::format("\n{}\n", title);
  for (const auto& [name, value] : rows) text += fmt::format("  {:{}}  {}\n", name, width, value);
  return text;
}

}  // namespace

std::string inspection_text(const Model& model) {
  int64_t values = 0;
  int64_t bytes = 0;
  for (const auto& [name, type] : model.stored_parameters) {
    values += element_count(type.shape).value_or(0);
    bytes += (element_count(type.shape) * size_of(type.dtype)).value_or(0);
  }
  std::string text =
      fmt::format("program     {}\nformat      {}, version {}\nweights     {}\nparameters  {} ({} values, {} bytes)\n",
                  model.path.string(), std::array{"legacy", "PIR JSON", "text"}[static_cast<size_t>(model.format)],
                  version_text(model), model.weights_path ? model.weights_path->string() : "none",
                  model.stored_parameters.size(), values, bytes);
  text += section("inputs", ports(model, ir::kInputOp)) + section("outputs", ports(model, ir::kOutputOp)) +
          section(fmt::format("ops ({})", model.file_ops.size()), op_counts(model));
  const std::vector<Obstacle> obstacles = find_obstacles(*model.program, Doubts::kCount);
  text += obstacles.empty() ? "\nevery op can be translated and run\n"
                            : fmt::format("\ncannot be translated or run\n  {}\n", fmt::join(obstacles, "\n  "));
  return printable(text);
}

std::string inspection_json(const Model& model) {
  Json result{{"program", model.path.string()},
              {"format", std::array{"legacy", "json", "text"}[static_cast<size_t>(model.format)]},
              {"version", model.version},
              {"weights", model.weights_path ? Json(model.weights_path->string()) : Json()},
              {"inputs", Json::array()},
              {"outputs", Json::array()},
              {"parameters", Json::array()},
              {"ops", Json::object()},
              {"unsupported", Json::array()}};
  for (const auto& [name, type] : ports(model, ir::kInputOp)) result["inputs"].push_back(port_json(name, type));
  for (const auto& [name, type] : ports(model, ir::kOutputOp)) result["outputs"].push_back(port_json(name, type));
  for (const auto& [name, type] : model.stored_parameters)
    result["parameters"].push_back(port_json(name, ir::Type::of(type)));
  for (const auto& [type, count] : op_counts(model)) result["ops"][type] = count;
  for (const Obstacle& obstacle : find_obstacles(*model.program, Doubts::kCount)) {
    result["unsupported"].push_back({{"op", obstacle.first.type},
                                     {"count", obstacle.count},
                                     {"block", obstacle.first.block},
                                     {"position", obstacle.first.position},
                                     {"reason", obstacle.reason}});
  }
  return json_text(result);
}

}  // namespace pirogue
