// What each release of Paddle has.
#pragma once

#include "libconvert/schema/op_table.h"

namespace pirogue {

// From 3.0 on, the number is the version of the JSON that the release writes.
enum class Release : uint8_t { k26, k30, k31, k32, k33 };

inline constexpr std::array<std::string_view, 5> kReleaseNames{"2.6", "3.0", "3.1", "3.2", "3.3"};
constexpr std::string_view name_of(Release release) { return kReleaseNames[static_cast<size_t>(release)]; }
std::optional<Release> find_release(std::string_view name);

// Who must be able to run a program that is written: every release from `oldest` to `newest`.
struct Target {
  Release oldest = Release::k30;
  Release newest = Release::k33;
  bool is_pirogue = false;  // none need be; the releases then only say how to spell what they can
};

// For a release of Paddle 3.
bool has_op(Release release, const Signature& op);
std::vector<Field> attributes_in(Release release, const Signature& op);

// An op of Paddle 2.6, with its slots as operands and results. Attributes marked optional need not be written. Null if
// there is none.
const Signature* find_declared_legacy_op(std::string_view type);

}  // namespace pirogue
