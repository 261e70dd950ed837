// Reading the tables in schemas/, which are built into the binary as text.
#pragma once

#include "libconvert/schema/op_table.h"

namespace pirogue::table_text {

extern const char* const kOps;
extern const char* const kLegacyOps;
extern const char* const kReleases;

}  // namespace pirogue::table_text

namespace pirogue::table_syntax {

// Removes and returns the text before the first separator.
std::string_view take(std::string_view& text, char separator);
// Leaves out empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);
Field parse_field(std::string_view text);
// From "operands | attributes | results".
void parse_fields(std::string_view columns, Signature& signature);

}  // namespace pirogue::table_syntax
