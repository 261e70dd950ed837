#include "libconvert/formats/tensor_files.h"

#include <google/protobuf/stubs/common.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>

#include "libconvert/base/mapped_file.h"
#include "libconvert/formats/file_kind.h"
#include "libconvert/formats/npy.h"

namespace pirogue {
namespace {

constexpr std::string_view kSuffix = ".npy";
constexpr uint64_t kMostAtOnce = 1 << 30;

// The entry that the archive stands at.
Tensor read_entry(unzFile archive, const unz_file_info64& entry, size_t archive_bytes) {
  constexpr size_t kBestDeflateRatio = 1032;
  const uint64_t size = entry.uncompressed_size;
  require((entry.compression_method == 0 || entry.compression_method == Z_DEFLATED) && (entry.flag & 1) == 0,
          "it is encrypted, or compressed in another way than NumPy's");
  require(size / (entry.compression_method == 0 ? 1 : kBestDeflateRatio) <= archive_bytes,
          "it claims {} bytes, more than the archive can hold", size);
  const Storage storage = allocate(static_cast<int64_t>(size));
  require(unzOpenCurrentFile(archive) == UNZ_OK, "it is damaged");
  for (uint64_t done = 0; done < size;) {
    const int read = unzReadCurrentFile(archive, storage.get() + done, std::min(size - done, kMostAtOnce));
    require(read > 0, "it is damaged");
    done += read;
  }
  require(unzCloseCurrentFile(archive) == UNZ_OK, "it is damaged: its checksum is wrong");
  return parse_npy({reinterpret_cast<const char*>(storage.get()), size}, storage);
}

NamedTensors read_npz(const std::filesystem::path& path, size_t bytes) {
  const std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen64(path.c_str()), unzClose);
  unz_global_info64 whole{};
  require(archive != nullptr && unzGetGlobalInfo64(archive.get(), &whole) == UNZ_OK,
          "the archive is damaged or cut short");
  NamedTensors tensors;
  std::vector<char> buffer(UINT16_MAX + 1);
  for (uint64_t index = 0; index < whole.number_entry; ++index) {
    unz_file_info64 entry{};
    require((index == 0 || unzGoToNextFile(archive.get()) == UNZ_OK) &&
                unzGetCurrentFileInfo64(archive.get(), &entry, buffer.data(), buffer.size(), nullptr, 0, nullptr, 0) ==
                    UNZ_OK,
            "the archive is damaged");
    std::string name(buffer.data(), entry.size_filename);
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
    if (file.bytes().starts_with("PK\5\6")) return {};  // minizip does not open an empty archive
    if (kind == FileKind::kZip) return read_npz(path, file.bytes().size());
    if (kind != FileKind::kNpy) throw wrong_kind(kind, "a .npy or .npz file");
    return {{"", parse_npy(file.bytes(), file.share(file.bytes().data()))}};
  });
}

void write_npz(const NamedTensors& tensors, const std::filesystem::path& path, OutputFiles& files) {
  const auto close = [](zipFile file) { return zipClose(file, nullptr); };
  std::unique_ptr<void, decltype(close)> archive(zipOpen64(files.stage(path).c_str(), APPEND_STATUS_CREATEAFTER));
  const auto check = [&](bool holds) {
    if (!holds) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  };
  check(archive != nullptr);
  for (const auto& [name, tensor] : tensors) {
    constexpr uLong kNameIsUtf8 = 1 << 11;
    const zip_fileinfo first_day{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    const std::string entry = name + std::string(kSuffix);
    require(entry.size() <= UINT16_MAX, "cannot write {}: a name of {} bytes is too long for it", path.string(),
            name.size());
    const std::string header = npy_header(tensor.type());
    const bool is_large = header.size() + tensor.bytes().size() >= UINT32_MAX;
    check(zipOpenNewFileInZip4_64(archive.get(), entry.c_str(), &first_day, nullptr, 0, nullptr, 0, nullptr, 0, 0, 0, 0,
                                  0, 0, nullptr, 0, 0,
                                  google::protobuf::internal::IsStructurallyValidUTF8(entry) ? kNameIsUtf8 : 0,
                                  is_large ? 1 : 0) == ZIP_OK);
    for (std::string_view rest : {std::string_view(header), tensor.bytes()}) {
      for (; !rest.empty(); rest.remove_prefix(std::min(rest.size(), kMostAtOnce)))
        check(zipWriteInFileInZip(archive.get(), rest.data(), std::min(rest.size(), kMostAtOnce)) == ZIP_OK);
    }
    check(zipCloseFileInZip(archive.get()) == ZIP_OK);
  }
  check(close(archive.release()) == ZIP_OK);
}

}  // namespace pirogue
