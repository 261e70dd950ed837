#include "libexec/tools/summary.h"

#include <cmath>

namespace pirogue {
namespace {

std::string spell(double value) { return fmt::format("{:.6g}", value); }
std::string spell(int64_t value) { return std::to_string(value); }

template <typename Wide>
std::string describe(std::vector<Wide> elements) {
  constexpr size_t kMostListed = 16;
  std::vector<std::string> parts;
  if (elements.size() <= kMostListed) {
    for (const Wide element : elements) parts.push_back(spell(element));
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  const size_t nans = std::erase_if(elements, [](Wide element) { return std::isnan(element); });
  if (!elements.empty()) {
    Wide least = elements[0];
    Wide most = elements[0];
    double sum = 0;
    for (const Wide element : elements) {
      least = std::min(least, element);
      most = std::max(most, element);
      sum += static_cast<double>(element);
    }
    parts = {"min " + spell(least), "max " + spell(most), "mean " + spell(sum / static_cast<double>(elements.size()))};
  }
  if (nans > 0) parts.push_back(fmt::format("{} NaN", nans));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string summarize(std::string_view name, const Tensor& tensor) {
  std::string heading = printable(fmt::format("{}  {}", name, tensor.type()));
  if (is_complex(tensor.dtype())) return heading;
  return heading + "  " +
         with_wide_type(tensor.dtype(), [&]<typename Wide>(Wide) { return describe(tensor.elements<Wide>()); });
}

}  // namespace pirogue
