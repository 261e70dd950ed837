#pragma once

#include <string_view>

#include "libconvert/base/error.h"

namespace pirogue {

enum class FileKind : uint8_t {
  kUnknown,
  kEmpty,
  kJson,
  kLegacyProgram,
  kTextProgram,
  kWeights,
  kNpy,
  kZip,
  kArchive,
  kPickle,
  kOnnx,
  kLfsPointer,
  kWebPage,
};

// A guess from the first bytes.
FileKind sniff(std::string_view bytes);

// "this is a Git LFS pointer, not <wanted>", with what to do about it.
Error wrong_kind(FileKind kind, std::string_view wanted);

}  // namespace pirogue
