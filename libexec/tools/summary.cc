#include "libexec/tools/summary.h"

#include <cmath>

#include "libconvert/base/pairs.h"

namespace pirogue {
namespace {

constexpr size_t kMostListed = 16;

std::string spell(double value) { return fmt::format("{:.6g}", value); }
std::string spell(int64_t value) { return std::to_string(value); }

template <typename Wide>
std::string describe(std::vector<Wide> elements) {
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

std::string describe_complex(const std::vector<double>& pairs) {
  if (pairs.size() <= 2 * kMostListed) {
    std::vector<std::string> numbers;
    for (size_t i = 0; i < pairs.size(); i += 2)
      numbers.push_back(fmt::format("{:.6g}{:+.6g}j", pairs[i], pairs[i + 1]));
    return fmt::format("[{}]", fmt::join(numbers, ", "));
  }
  std::array<std::vector<double>, 2> parts;
  for (size_t i = 0; i < pairs.size(); ++i) parts[i % 2].push_back(pairs[i]);
  return fmt::format("real: {}; imaginary: {}", describe(parts[0]), describe(parts[1]));
}

}  // namespace

std::string summarize(std::string_view name, const Tensor& tensor) {
  const std::string heading = printable(fmt::format("{}  {}", name, tensor.type()));
  if (is_complex(tensor.dtype())) return heading + "  " + describe_complex(as_real(tensor).elements<double>());
  return heading + "  " +
         with_wide_type(tensor.dtype(), [&]<typename Wide>(Wide) { return describe(tensor.elements<Wide>()); });
}

}  // namespace pirogue
