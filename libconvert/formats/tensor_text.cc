#include "libconvert/formats/tensor_text.h"

#include <nlohmann/json.hpp>

namespace pirogue {
namespace {

using nlohmann::json;

template <typename Wide>
void collect(const json& node, std::span<const Dim> shape, std::vector<Wide>& elements) {
  require(shape.empty() ? !node.is_array() : node.is_array() && shape[0] == std::ssize(node),
          "its lists differ in length");
  if (!shape.empty()) {
    for (const json& item : node) collect(item, shape.subspan(1), elements);
    return;
  }
  require(node.is_number() || node.is_boolean(), "it holds something other than numbers");
  const json number = node.is_boolean() ? json(node.get<bool>() ? 1 : 0) : node;
  if constexpr (std::is_integral_v<Wide>) {
    const auto real = number.get<double>();
    const bool fits = number.is_number_unsigned() ? number.get<uint64_t>() <= INT64_MAX : std::abs(real) < 0x1p63;
    require(fits && std::trunc(real) == real, "{} is not a 64-bit integer", number.dump());
  }
  elements.push_back(number.get<Wide>());
}

}  // namespace

bool is_tensor_text(std::string_view text) { return text.starts_with('[') || json::accept(text); }

Tensor parse_tensor_text(std::string_view text, DType dtype) {
  const json root = json::parse(text, nullptr, false);
  require(!root.is_discarded(), "it is not a number or a list of numbers, such as [[1,2],[3,4]]");
  constexpr size_t kMostDimensions = 32;
  Shape shape;
  for (const json* node = &root; node != nullptr && node->is_array(); node = node->empty() ? nullptr : &node->front()) {
    require(shape.size() < kMostDimensions, "its lists are nested more than {} deep", kMostDimensions);
    shape.emplace_back(std::ssize(*node));
  }
  return with_wide_type(dtype, [&]<typename Wide>(Wide) {
    std::vector<Wide> elements;
    collect(root, shape, elements);
    Tensor tensor = Tensor::of<Wide>({dtype, shape}, elements);
    require(is_float(dtype) || tensor.elements<Wide>() == elements, "its numbers do not all fit {}", dtype);
    return tensor;
  });
}

}  // namespace pirogue
