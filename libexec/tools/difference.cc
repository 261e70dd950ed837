#include "libexec/tools/difference.h"

#include <map>

#include "libconvert/base/mapped_file.h"
#include "libconvert/formats/file_kind.h"
#include "libconvert/formats/tensor_files.h"
#include "libconvert/ir/canonical.h"
#include "libconvert/ir/cut.h"
#include "libconvert/model/model.h"
#include "libconvert/model/obstacles.h"
#include "libconvert/ops/random_ops.h"
#include "libconvert/target/paddle3_forms.h"
#include "libconvert/target/retarget.h"

namespace pirogue {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

bool holds_tensors(const fs::path& path) {
  if (fs::is_directory(path)) return false;
  const FileKind kind = sniff(MappedFile(path).bytes());
  return kind == FileKind::kNpy || kind == FileKind::kZip;
}

Lines tensor_differences(const NamedTensors& a, const NamedTensors& b, const std::array<std::string, 2>& files,
                         Tolerance tolerance) {
  const auto is_unnamed = [](const NamedTensors& file) { return file[0].first.empty() || file[0].first == "arr_0"; };
  if (a.size() == 1 && b.size() == 1 && (is_unnamed(a) || is_unnamed(b))) {
    const std::string& name = is_unnamed(a) ? b[0].first : a[0].first;
    return differences({{name, a[0].second}}, {{name, b[0].second}}, tolerance);
  }
  std::map<std::string_view, std::array<const Tensor*, 2>> pairs;
  for (const auto& [name, tensor] : a) pairs[name][0] = &tensor;
  for (const auto& [name, tensor] : b) pairs[name][1] = &tensor;
  Lines lines;
  for (const auto& [name, pair] : pairs) {
    if (pair[0] == nullptr || pair[1] == nullptr) {
      lines.push_back(fmt::format("'{}': it is only in {}", name, files[pair[0] == nullptr ? 1 : 0]));
    } else if (pair[0]->type() != pair[1]->type() || pair[0]->bytes() != pair[1]->bytes()) {
      const std::string key(name);
      std::ranges::copy(differences({{key, *pair[0]}}, {{key, *pair[1]}}, tolerance), std::back_inserter(lines));
    }
  }
  return lines;
}

// Both are first put in the ops that every release has and agrees on, as any translation of them might have been.
std::vector<ir::CanonicalLine> lines_of(Model& model) {
  require_outputs(model);
  return within(model.path.string(), [&] {
    retarget(*model.program, {Release::k26, Release::k33});
    spell_regions_for_paddle3(*model.program);
    return ir::canonical_lines(*model.program, core::draws_random_numbers);
  });
}

Lines structure_differences(Model& a, Model& b) {
  const std::array sides{lines_of(a), lines_of(b)};
  const size_t first =
      std::ranges::mismatch(sides[0], sides[1], {}, &ir::CanonicalLine::text, &ir::CanonicalLine::text).in1 -
      sides[0].begin();
  if (first == sides[0].size() && first == sides[1].size()) return {};
  constexpr size_t kContext = 3;
  Lines lines{"--- " + a.path.string(), "+++ " + b.path.string()};
  for (size_t place = first - std::min(first, kContext); place < first; ++place)
    lines.push_back("  " + sides[0][place].text);
  for (const size_t side : {0, 1}) {
    const bool has_ended = first == sides[side].size();
    lines.push_back(fmt::format("{} {}", "-+"[side],
                                has_ended
                                    ? "(no more outputs)"
                                    : fmt::format("{}  // {}", sides[side][first].text, sides[side][first].source)));
  }
  return lines;
}

// Of the parameters that the outputs need.
NamedTensors weights_of(const Model& model) {
  NamedTensors tensors;
  const std::vector<bool> read = ir::values_read(*model.program);
  for (const ir::Op* op : model.program->ops_named(ir::kParameterOp)) {
    const auto weight = model.weights.find(op->results[0]->name);
    if (weight != model.weights.end() && read[op->results[0]->index])
      tensors.emplace_back(weight->first, weight->second.tensor);
  }
  return tensors;
}

}  // namespace

Lines file_differences(const fs::path& a, const fs::path& b, const DiffOptions& options) {
  const std::array files{a.string(), b.string()};
  const bool are_tensors = holds_tensors(a);
  require(are_tensors == holds_tensors(b), "{} holds tensors and {} does not, so they cannot be compared",
          files[are_tensors ? 0 : 1], files[are_tensors ? 1 : 0]);
  const Tolerance usual = are_tensors ? Tolerance{} : Tolerance{0, 0};
  const Tolerance tolerance{options.relative.value_or(usual.relative), options.absolute.value_or(usual.absolute)};
  if (are_tensors) return tensor_differences(read_tensors(a), read_tensors(b), files, tolerance);

  Model first = load_model({.path = a, .skip_weights = options.structure_only});
  Model second = load_model({.path = b, .skip_weights = options.structure_only});
  Lines lines = structure_differences(first, second);
  if (!lines.empty()) return lines;
  const std::array weights{weights_of(first), weights_of(second)};
  if (weights[0].empty() == weights[1].empty()) return tensor_differences(weights[0], weights[1], files, tolerance);
  return {fmt::format("the programs are alike, but only {} has weights; --structure-only leaves them out",
                      files[weights[0].empty() ? 1 : 0])};
}

}  // namespace pirogue
