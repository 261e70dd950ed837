#include "libconvert/model/write.h"

#include <set>

#include "libconvert/formats/pir_json.h"
#include "libconvert/formats/pir_text.h"
#include "libconvert/ir/verify.h"
#include "libconvert/legacy/export/exporter.h"
#include "libconvert/model/obstacles.h"
#include "libconvert/target/paddle3_forms.h"
#include "libconvert/target/retarget.h"

namespace pirogue {
namespace {

// A release that has all the ops, and gives them the meaning that the program was saved with.
std::string other_way(const ir::Program& program, Format format, const Target& refused) {
  std::set<const Signature*> rows;
  ir::walk(program.body, [&](const ir::Op& op) {
    if (op.name != "legacy.unset") rows.insert(op.signature);
  });
  const bool is_old = program.semantics == ir::Semantics::kUpTo30;
  for (const Release release :
       is_old ? std::vector{Release::k30} : std::vector{Release::k33, Release::k32, Release::k31}) {
    const bool was_tried = release == refused.oldest && release == refused.newest;
    if (!was_tried && std::ranges::all_of(rows, [&](const Signature* row) { return has_op(release, *row); }))
      return fmt::format("a .json file with --target {} can hold it", release);
  }
  const bool is_legacy = is_old && format != Format::kLegacy &&
                         std::ranges::all_of(rows, [](const Signature* row) { return row->since.empty(); });
  return is_legacy ? "write a .pdmodel for Paddle 2.6, or give --target pirogue"
                   : "--target pirogue writes it for pirogue alone";
}

}  // namespace

Format format_for(const std::filesystem::path& path) {
  if (path.extension() == ".json") return Format::kJson;
  if (path.extension() == ".pdmodel") return Format::kLegacy;
  require(path.extension() == ".pir", "cannot write {}: its suffix must be .json, .pdmodel or .pir", path.string());
  return Format::kText;
}

Target target_for(Format format, std::string_view name) {
  Target target = format == Format::kLegacy ? Target{Release::k26, Release::k26} : Target{};
  target.is_pirogue = name == "pirogue" || (name.empty() && format == Format::kText);
  const std::optional<Release> release = find_release(name);
  if (!release) return target;
  require(format == Format::kText || (format == Format::kLegacy) == (release == Release::k26),
          "--target {} reads a {} file", name, release == Release::k26 ? ".pdmodel" : ".json");
  return {*release, *release};
}

std::string write_program(Model& model, Format format, const Target& target) {
  require_usable(model, Doubts::kCount);
  ir::Program& program = *model.program;
  std::string bytes = within(model.path.string(), [&] {
    if (!target.is_pirogue || format == Format::kLegacy) retarget(program, target);
    ir::verify(program);
    if (format == Format::kLegacy) return legacy::serialize(legacy::export_program(program, target.is_pirogue));
    if (!target.is_pirogue && target.oldest != Release::k26) {
      spell_regions_for_paddle3(program);
      spell_updates_for_paddle3(program, model.weights_path.has_value());
      ir::verify(program);
      find_json_faults(program, target);
    }
    return format == Format::kJson ? write_pir_json(program, target) : write_pir_text(program);
  });
  const std::vector<Obstacle> obstacles = find_obstacles(program, Doubts::kCount);
  if (obstacles.empty()) return bytes;
  throw Error("{}: some of its ops cannot be written for Paddle {}{}:\n  {}", model.path.string(), target.oldest,
              target.newest != target.oldest ? fmt::format(" to {}", target.newest) : "", fmt::join(obstacles, "\n  "))
      .with_hint("{}", other_way(program, format, target));
}

}  // namespace pirogue
