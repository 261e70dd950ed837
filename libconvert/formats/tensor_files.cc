#include "libconvert/formats/tensor_files.h"

#include <zip.h>

#include <deque>

#include "libconvert/base/mapped_file.h"
#include "libconvert/formats/file_kind.h"
#include "libconvert/formats/npy.h"

namespace pirogue {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
constexpr std::string_view kSuffix = ".npy";

Tensor read_entry(zip_t* archive, const zip_stat_t& entry, size_t archive_bytes) {
  constexpr size_t kBestDeflateRatio = 1032;
  require(entry.size / (entry.comp_method == ZIP_CM_STORE ? 1 : kBestDeflateRatio) <= archive_bytes,
          "it claims {} bytes, more than the archive can hold", entry.size);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive, entry.index, 0), zip_fclose);
  if (!file) throw Error("{}", zip_strerror(archive));
  const auto size = static_cast<int64_t>(entry.size);
  // Asking for one byte more makes the library reach the end, where it checks the CRC.
  const Storage storage = allocate(size + 1);
  const bool whole =
      zip_fread(file.get(), storage.get(), size) == size && zip_fread(file.get(), storage.get() + size, 1) == 0;
  if (!whole) throw Error("it is damaged: {}", zip_file_strerror(file.get()));
  return parse_npy({reinterpret_cast<const char*>(storage.get()), entry.size}, storage);
}

NamedTensors read_npz(const std::filesystem::path& path, size_t bytes) {
  const Archive archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  require(archive != nullptr, "the archive is damaged or cut short");
  NamedTensors tensors;
  for (int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t entry;
    require(zip_stat_index(archive.get(), index, ZIP_FL_ENC_RAW, &entry) == 0, "the archive is damaged");
    std::string name = entry.name;
    if (name.ends_with(kSuffix)) name.resize(name.size() - kSuffix.size());
    tensors.emplace_back(
        name, within(fmt::format("entry '{}'", name), [&] { return read_entry(archive.get(), entry, bytes); }));
  }
  return tensors;
}

}  // namespace

NamedTensors read_tensors(const std::filesystem::path& path) {
  const MappedFile file(path);
  return within(path.string(), [&]() -> NamedTensors {
    const FileKind kind = sniff(file.bytes());
    if (kind == FileKind::kZip) return read_npz(path, file.bytes().size());
    if (kind != FileKind::kNpy) throw wrong_kind(kind, "a .npy or .npz file");
    return {{"", parse_npy(file.bytes(), file.share(file.bytes().data()))}};
  });
}

void write_npz(const NamedTensors& tensors, const std::filesystem::path& path, OutputFiles& files) {
  Archive archive(zip_open(files.stage(path).c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  const auto check = [&](bool holds) {
    if (holds) return;
    throw std::runtime_error(
        fmt::format("cannot write {}: {}", path.string(), archive ? zip_strerror(archive.get()) : "no access"));
  };
  check(archive != nullptr);
  std::deque<std::string> headers;  // read when the archive is closed
  for (const auto& [name, tensor] : tensors) {
    std::string& header = headers.emplace_back(npy_header(tensor.type()));
    const std::array<zip_buffer_fragment_t, 2> pieces{
        {{reinterpret_cast<uint8_t*>(header.data()), header.size()},
         {reinterpret_cast<uint8_t*>(tensor.data()), tensor.bytes().size()}}};
    zip_source_t* source = zip_source_buffer_fragment(archive.get(), pieces.data(), pieces.size(), 0);
    const int64_t index = zip_file_add(archive.get(), (name + std::string(kSuffix)).c_str(), source, ZIP_FL_ENC_GUESS);
    constexpr uint16_t kFirstDayOf1980 = 1 << 5 | 1;
    check(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0 &&
          zip_file_set_dostime(archive.get(), index, 0, kFirstDayOf1980, 0) == 0);
  }
  check(zip_close(archive.get()) == 0);
  (void)archive.release();  // closing has freed it
}

}  // namespace pirogue
