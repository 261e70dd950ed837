#include "libconvert/ops/registry.h"

namespace pirogue::core {

const Composite* find_composite(const Signature& signature) {
  static const std::vector<const Composite*> kByRow = [] {
    std::vector<const Composite*> by_row(all_signatures().size());
    for (const Family family :
         {activation_ops(),   arithmetic_ops(), box_ops(),           builtin_ops(),  convolution_ops(),
          creation_ops(),     cutting_ops(),    diagonal_ops(),      einsum_ops(),   elementary_ops(),
          indexing_ops(),     loss_ops(),       normalization_ops(), pooling_ops(),  product_ops(),
          quantization_ops(), reduction_ops(),  region_ops(),        resizing_ops(), sampling_ops(),
          scattering_ops(),   sorting_ops(),    view_ops()}) {
      for (const Composite& composite : family) {
        const Signature* row = find_signature(composite.name);
        if (row == nullptr) throw std::logic_error(fmt::format("the op table has no row for {}", composite.name));
        by_row[row - all_signatures().data()] = &composite;
      }
    }
    return by_row;
  }();
  return kByRow[&signature - all_signatures().data()];
}

}  // namespace pirogue::core
