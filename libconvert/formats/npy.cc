#include "libconvert/formats/npy.h"

#include <charconv>
#include <cstring>

#include "libconvert/formats/dtype_codes.h"
#include "libconvert/formats/file_kind.h"

namespace pirogue {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// The header is a Python dictionary. This gives the text from a key's value on.
std::string_view entry(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  const size_t start = colon == std::string_view::npos ? colon : header.find_first_not_of(' ', colon + 1);
  require(start != std::string_view::npos, "its header has no '{}'", key);
  return header.substr(start);
}

Shape parse_shape(std::string_view text) {
  require(text.starts_with('(') && text.find(')') != std::string_view::npos, "its header has a malformed shape");
  Shape shape;
  for (size_t at = 1; text[at = text.find_first_not_of(" ,L", at)] != ')';) {
    int64_t size = 0;
    const auto [end, failure] = std::from_chars(text.data() + at, text.data() + text.size(), size);
    require(failure == std::errc() && size >= 0, "its header has a malformed shape");
    shape.emplace_back(size);
    at = end - text.data();
  }
  return shape;
}

Tensor from_column_major(const Tensor& source) {
  const Ints sizes = known_sizes(source.shape());
  const Ints strides = dense_strides(sizes);
  const int64_t size = size_of(source.dtype());
  Tensor result(source.type());
  Ints index(sizes.size());
  for (int64_t from = 0, to = 0, count = source.count(); from < count; ++from) {
    std::memcpy(result.data() + to * size, source.data() + from * size, size);
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      to += strides[axis];
      if (++index[axis] < sizes[axis]) break;
      to -= std::exchange(index[axis], 0) * strides[axis];
    }
  }
  return result;
}

Tensor byte_swapped(const Tensor& source) {
  Tensor result = source.clone();
  const int64_t word = size_of(source.dtype()) / (is_complex(source.dtype()) ? 2 : 1);
  for (int64_t at = 0, end = source.type().bytes(); at < end; at += word)
    std::reverse(result.data() + at, result.data() + at + word);
  return result;
}

}  // namespace

Tensor parse_npy(std::string_view bytes, const Storage& owner) {
  if (!bytes.starts_with(kMagic)) throw wrong_kind(sniff(bytes), "a NumPy array");
  require(bytes.size() >= 12, "the file is cut short");
  const size_t length_bytes = bytes[kMagic.size()] == 1 ? 2 : 4;
  size_t header_size = 0;
  std::memcpy(&header_size, bytes.data() + 8, length_bytes);
  bytes.remove_prefix(8 + length_bytes);
  require(header_size <= bytes.size(), "the file is cut short");
  const std::string_view header = bytes.substr(0, header_size);
  bytes.remove_prefix(header_size);

  std::string_view descr = entry(header, "descr").substr(1);
  descr = descr.substr(0, descr.find_first_of("'\""));
  const DTypeCodes* codes = descr.empty() ? nullptr : find_codes(&DTypeCodes::numpy, descr.substr(1));
  require(codes != nullptr, "it holds elements of type '{}', which Paddle does not have", descr);
  TensorType type{codes->dtype, parse_shape(entry(header, "shape"))};
  require(type.bytes() <= std::ssize(bytes), "the file is cut short: {} takes {} bytes, but there are {}", type,
          type.bytes(), bytes.size());

  Tensor tensor(std::move(type), Storage(owner, reinterpret_cast<std::byte*>(const_cast<char*>(bytes.data()))));
  if (descr[0] == '>') tensor = byte_swapped(tensor);
  return entry(header, "fortran_order").starts_with("True") ? from_column_major(tensor) : tensor.aligned();
}

std::string npy_header(const TensorType& type) {
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 size_of(type.dtype) == 1 ? '|' : '<', codes_of(type.dtype).numpy,
                                 fmt::join(type.shape, ", "), type.rank() == 1 ? "," : "");
  constexpr int64_t kPrefix = 10;
  text.resize(round_up(kPrefix + std::ssize(text) + 1, 64) - kPrefix, ' ');
  text.back() = '\n';
  return std::string(kMagic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

}  // namespace pirogue
