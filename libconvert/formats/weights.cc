#include "libconvert/formats/weights.h"

#include <cstring>

#include "libconvert/base/mapped_file.h"
#include "libconvert/formats/dtype_codes.h"
#include "libconvert/formats/file_kind.h"
#include "program_desc.pb.h"

namespace pirogue {
namespace {

class RecordReader {
 public:
  explicit RecordReader(const std::filesystem::path& path) : path_(path.string()), file_(path), rest_(file_.bytes()) {}

  Weight next(const std::string& name, const TensorType& declared) {
    return within(path_, [&] {
      if (const FileKind kind = sniff(file_.bytes()); kind != FileKind::kWeights)
        throw wrong_kind(kind, "a weights file");
      require(!rest_.empty(), "it ends before the parameter '{}': it is cut short, or belongs to another program",
              name);
      return within(fmt::format("parameter '{}'", name), [&] { return read_record(declared); });
    });
  }

  void finish(size_t count) const {
    require(rest_.empty(), "{}: {} bytes are left after the program's {} parameters; it belongs to another program",
            path_, rest_.size(), count);
  }

 private:
  std::string_view take(uint64_t bytes) {
    require(bytes <= rest_.size(), "the file is cut short");
    return std::exchange(rest_, rest_.substr(bytes)).substr(0, bytes);
  }

  template <typename T>
  T number() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  Weight read_record(const TensorType& declared) {
    const char* const start = rest_.data();
    require(number<uint32_t>() == 0, "its record is damaged");
    for (auto levels = number<uint64_t>(); levels > 0; --levels) take(number<uint64_t>());
    require(number<uint32_t>() == 0, "its record is damaged");
    const std::string_view message = take(number<uint32_t>());
    proto::TensorDesc desc;
    require(desc.ParsePartialFromArray(message.data(), static_cast<int>(message.size())), "its record is damaged");
    const DTypeCodes* codes = find_codes(&DTypeCodes::legacy, desc.dtype());
    require(codes != nullptr, "its dtype has the unknown code {}", desc.dtype());
    TensorType type{codes->dtype, {desc.dims().begin(), desc.dims().end()}};

    // Old files declare a single number as [1] and store it as [], or the other way round.
    const bool both_single = element_count(type.shape) == 1 && element_count(declared.shape) == 1;
    if (both_single) type.shape = declared.shape;
    require(type.dtype == declared.dtype && may_equal(type.shape, declared.shape) &&
                std::ranges::all_of(desc.dims(), [](int64_t size) { return size >= 0; }),
            "the program declares {}, but the file holds {}; it may belong to another program", declared, type);
    const std::string_view elements = take(type.bytes());
    return {Tensor(std::move(type), file_.share(elements.data())), {start, rest_.data()}};
  }

  std::string path_;
  MappedFile file_;
  std::string_view rest_;
};

}  // namespace

Weights read_weights(const std::filesystem::path& path, const ParameterTypes& declared) {
  Weights weights;
  if (!std::filesystem::is_directory(path)) {
    RecordReader reader(path);
    for (const auto& [name, type] : declared) weights.emplace_hint(weights.end(), name, reader.next(name, type));
    reader.finish(declared.size());
    return weights;
  }
  for (const auto& [name, type] : declared) {
    const std::filesystem::path file = std::filesystem::path(name).lexically_normal();
    require(file.is_relative() && !file.empty() && *file.begin() != "..",
            "the parameter '{}' does not name a file inside {}", name, path.string());
    RecordReader reader(path / file);
    weights.emplace_hint(weights.end(), name, reader.next(name, type));
    reader.finish(1);
  }
  return weights;
}

std::vector<std::string_view> weights_file(const Weights& weights, const ParameterTypes& declared) {
  std::vector<std::string_view> records;
  for (const auto& [name, type] : declared) records.push_back(weights.at(name).record);
  return records;
}

}  // namespace pirogue
