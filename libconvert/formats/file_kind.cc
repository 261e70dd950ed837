#include "libconvert/formats/file_kind.h"

#include "libconvert/formats/pir_text.h"

namespace pirogue {

using namespace std::string_view_literals;

FileKind sniff(std::string_view bytes) {
  if (bytes.empty()) return FileKind::kEmpty;
  if (bytes.starts_with("\x93NUMPY")) return FileKind::kNpy;
  if (bytes.starts_with("PK")) return FileKind::kZip;
  if (bytes.starts_with("\0\0\0\0"sv)) return FileKind::kWeights;
  if (bytes.starts_with("version https://git-lfs")) return FileKind::kLfsPointer;
  if (bytes.starts_with("\x1f\x8b") || (bytes.size() > 262 && bytes.substr(257, 5) == "ustar"))
    return FileKind::kArchive;
  if (bytes.starts_with('\x80')) return FileKind::kPickle;
  if (bytes.starts_with('\x08')) return FileKind::kOnnx;
  // A .pdmodel starts with a newline, then the length of block 0, which may be any byte, then that block's index.
  if (bytes.starts_with('\n') && bytes.substr(0, 8).find("\x08\0"sv) != std::string_view::npos)
    return FileKind::kLegacyProgram;
  const size_t first = bytes.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (first == std::string_view::npos) return FileKind::kEmpty;
  size_t heading = first;
  while (heading < bytes.size() && bytes.substr(heading).starts_with("//"))
    heading = bytes.find_first_not_of(" \t\r\n", bytes.find_first_of("\r\n", heading));
  if (heading < bytes.size() && bytes.substr(heading).starts_with(kTextHeading)) return FileKind::kTextProgram;
  return bytes[first] == '{' ? FileKind::kJson : bytes[first] == '<' ? FileKind::kWebPage : FileKind::kUnknown;
}

Error wrong_kind(FileKind kind, std::string_view wanted) {
  const auto is = [&](std::string_view what) { return Error("this is {}, not {}", what, wanted); };
  switch (kind) {
    case FileKind::kEmpty: return is("an empty file");
    case FileKind::kJson: return is("a JSON file");
    case FileKind::kTextProgram:
    case FileKind::kLegacyProgram: return is("a Paddle program");
    case FileKind::kWeights:
      return is("a weights file").with_hint("the program is the .pdmodel or .json file beside it");
    case FileKind::kNpy: return is("a NumPy array");
    case FileKind::kZip: return is("a zip or .npz archive");
    case FileKind::kArchive: return is("a tar or gzip archive").with_hint("unpack it first");
    case FileKind::kPickle:
      return is("a Python pickle, such as a .pdparams checkpoint").with_hint("export the model with paddle.jit.save");
    case FileKind::kOnnx: return is("probably an ONNX model");
    case FileKind::kLfsPointer: return is("a Git LFS pointer").with_hint("fetch the real file with `git lfs pull`");
    case FileKind::kWebPage: return is("a web page").with_hint("download the raw file");
    default: return Error("this is not {}", wanted);
  }
}

}  // namespace pirogue
