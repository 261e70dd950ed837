#include "libexec/runtime/options.h"

#include <fnmatch.h>

#include <charconv>

#include "libconvert/ir/cut.h"

namespace pirogue {
namespace {

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// The sharded dimension, or nothing for R.
std::optional<int64_t> parse_placement(std::string_view text) {
  if (text == "R") return std::nullopt;
  require(text.find(',') == std::string_view::npos, "the mesh has one axis, so it takes one placement");
  const std::optional<int64_t> dim = text.starts_with('S') ? parse_integer(text.substr(1)) : std::nullopt;
  require(dim.has_value(), "'{}' is not a placement; write R, or S and a dimension, as in S0", text);
  return dim;
}

bool has_dimension(const ir::Value& value, std::optional<int64_t> dim) {
  if (!value.type.is_tensor()) return false;
  const int64_t rank = value.type.tensor().rank();
  return !dim || (*dim >= -rank && *dim < rank);
}

void add_pins(const ir::Program& program, const std::string& spec, Pins& pins) {
  const size_t equals = spec.rfind('=');
  require(equals != std::string::npos, "write NAME=PLACEMENT, as in x=S0");
  const std::string pattern = spec.substr(0, equals);
  const std::optional<int64_t> dim = parse_placement(std::string_view(spec).substr(equals + 1));
  if (const ir::Value* value = ir::find_value(program, pattern)) {
    require(has_dimension(*value, dim), "'{}' is {}, which has no dimension {}", pattern, value->type, dim.value_or(0));
    pins[value] = dim;
    return;
  }
  bool matched = pattern == "*";
  for (const auto& op : program.body.ops) {
    if (op->name != ir::kInputOp && op->name != ir::kParameterOp) continue;
    const ir::Value& value = *op->results[0];
    if (fnmatch(pattern.c_str(), value.name.c_str(), 0) != 0) continue;
    matched = true;
    if (has_dimension(value, dim) && value.type.lod_levels == 0) pins[&value] = dim;
  }
  require(matched, "no value that the outputs need is named '{}'", pattern);
}

}  // namespace

int64_t parse_mesh(std::string_view spec) {
  constexpr int64_t kMostRanks = 1024;
  const std::string_view size = spec.substr(spec.find('=') + 1);
  require(size.find_first_of(",x") == std::string_view::npos, "--mesh {}: only meshes with one axis are supported",
          spec);
  require(!spec.starts_with("pp=") && !spec.starts_with("sharding="), "--mesh {}: that kind of axis is not supported",
          spec);
  const int64_t ranks = parse_integer(size).value_or(0);
  require(ranks >= 1 && ranks <= kMostRanks, "--mesh {}: the number of ranks must be from 1 to {}", spec, kMostRanks);
  return ranks;
}

Pins resolve_shards(const ir::Program& program, const RunOptions& options) {
  Pins pins;
  for (const std::string& spec : options.shards) within("--shard " + spec, [&] { add_pins(program, spec, pins); });
  if (options.shards.empty()) {
    for (const ir::Op* input : program.ops_named(ir::kInputOp)) {
      const ir::Value& value = *input->results[0];
      if (has_dimension(value, 0) && value.type.lod_levels == 0) pins[&value] = 0;
    }
  }
  if (options.ranks == 1) pins.clear();
  return pins;
}

}  // namespace pirogue
