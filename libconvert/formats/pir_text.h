// Our own text form of a program, which docs/text-form.md describes.
#pragma once

#include "libconvert/ir/program.h"

namespace pirogue {

inline constexpr std::string_view kTextHeading = "pirogue ir";
inline constexpr int64_t kTextVersion = 1;

// Fills an empty program, and gives the file's version. Errors name the line and column.
int64_t read_pir_text(std::string_view text, ir::Program& program);

std::string write_pir_text(const ir::Program& program);

}  // namespace pirogue
