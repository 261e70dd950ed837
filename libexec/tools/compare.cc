#include "libexec/tools/compare.h"

#include <cmath>

#include "libconvert/base/pairs.h"
#include "libconvert/ir/attribute.h"

namespace pirogue {
namespace {

// How many times the tolerance apart two elements are.
double excess(double got, double want, Tolerance tolerance) {
  if (got == want || (std::isnan(got) && std::isnan(want))) return 0;
  if (!std::isfinite(got) || !std::isfinite(want)) return INFINITY;
  return std::abs(got - want) / (tolerance.absolute + tolerance.relative * std::abs(want));
}

double excess(int64_t got, int64_t want, Tolerance /*tolerance*/) {
  return got == want ? 0 : 2 + std::abs(static_cast<double>(got) - static_cast<double>(want));
}

Ints index_of(int64_t flat, const Shape& shape) {
  Ints index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; flat /= shape[axis].value()) index[axis] = flat % shape[axis].value();
  return index;
}

// Empty if they agree.
std::string worst_element(const std::string& name, const Tensor& got, const Tensor& want, Tolerance tolerance) {
  return with_wide_type(got.dtype(), [&]<typename Wide>(Wide) {
    const std::vector<Wide> actual = got.elements<Wide>();
    const std::vector<Wide> wanted = want.elements<Wide>();
    size_t count = 0;
    size_t worst = 0;
    double worst_excess = 0;
    for (size_t i = 0; i < actual.size(); ++i) {
      const double times = excess(actual[i], wanted[i], tolerance);
      if (times <= 1) continue;
      ++count;
      const bool is_further =
          times == worst_excess && std::abs(actual[i] - wanted[i]) > std::abs(actual[worst] - wanted[worst]);
      if (times > worst_excess || is_further) std::tie(worst, worst_excess) = std::pair(i, times);
    }
    if (count == 0) return std::string();
    return fmt::format("'{}': {} of {} elements differ; the worst, at {}, is {} but should be {}", name, count,
                       actual.size(), index_of(static_cast<int64_t>(worst), got.shape()), ir::Attribute(actual[worst]),
                       ir::Attribute(wanted[worst]));
  });
}

}  // namespace

std::vector<std::string> differences(const NamedTensors& got, const NamedTensors& expected, Tolerance tolerance) {
  if (expected.empty()) return {"there is nothing to compare with"};
  std::vector<std::string> lines;
  for (const auto& [given_name, want] : expected) {
    const bool is_unnamed = expected.size() == 1 && got.size() == 1 && (given_name.empty() || given_name == "arr_0");
    const std::string& name = is_unnamed ? got[0].first : given_name;
    const Tensor* actual = find_named(got, name);
    if (actual == nullptr) {
      std::vector<std::string> names;
      for (const auto& output : got) names.push_back(fmt::format("'{}'", output.first));
      lines.push_back(fmt::format("'{}': there is no such output, only {}", name, fmt::join(names, ", ")));
    } else if (actual->type() != want.type()) {
      lines.push_back(fmt::format("'{}': it is {} but should be {}", name, actual->type(), want.type()));
    } else if (std::string line = worst_element(name, as_real(*actual), as_real(want), tolerance); !line.empty()) {
      lines.push_back(std::move(line));
    }
  }
  return lines;
}

}  // namespace pirogue
