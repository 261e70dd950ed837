// Paddle 3's program format.
#pragma once

#include <string>
#include <string_view>

#include "libconvert/ir/program.h"
#include "libconvert/schema/releases.h"

namespace pirogue {

inline constexpr int64_t kNewestJsonVersion = 4;

// Fills an empty program, and gives the file's version.
int64_t read_pir_json(std::string_view text, ir::Program& program);

// In the version of the target's oldest release. All the ops must be known ones.
std::string write_pir_json(const ir::Program& program, const Target& target = {});

// By their numbers.
inline constexpr std::array<std::string_view, 5> kJsonDialects{"builtin", "pd_op", "cf", "custom_op", "pd_dist"};

// Keys of our own, which Paddle ignores.
inline constexpr const char* kValueNameKey = "pirogue.name";
inline constexpr const char* kLodLevelsKey = "pirogue.lod_levels";
inline constexpr const char* kSemanticsKey = "pirogue.semantics";
inline constexpr const char* kOldSemantics = "3.0";
inline constexpr const char* kNewSemantics = "3.1";

}  // namespace pirogue
