#include "kernels/common/elementwise.h"

namespace pirogue {

template <typename Wide>
void apply_formula(Fn fn, const std::array<const Wide*, 3>& operands, Wide* result, int64_t count) {
  const auto each = [&](auto formula) {
    for (int64_t i = 0; i < count; ++i) {
      result[i] = static_cast<Wide>(formula(operands[0][i], operands[1][i], operands[2][i]));
    }
  };
  switch (fn) {
#define PIROGUE_ROW(id, name, arity, domain, formula) \
  case Fn::id: return each([](Wide a, [[maybe_unused]] Wide b, [[maybe_unused]] Wide c) { return formula; });
    PIROGUE_ELEMENTWISE(PIROGUE_ROW)
#undef PIROGUE_ROW
  }
}

template void apply_formula(Fn, const std::array<const double*, 3>&, double*, int64_t);
template void apply_formula(Fn, const std::array<const int64_t*, 3>&, int64_t*, int64_t);

}  // namespace pirogue
