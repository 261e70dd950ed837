#include "libconvert/ops/registry.h"

namespace pirogue::core {

Family activation_ops();
Family alignment_losses_ops();
Family arithmetic_ops();
Family array_ops();
Family box_ops();
Family builtin_ops();
Family convolution_ops();
Family creation_ops();
Family cutting_ops();
Family diagonal_ops();
Family einsum_ops();
Family elementary_ops();
Family indexing_ops();
Family loss_ops();
Family normalization_ops();
Family pooling_ops();
Family product_ops();
Family quantization_ops();
Family recurrent_ops();
Family reduction_ops();
Family region_ops();
Family resizing_ops();
Family sampling_ops();
Family scattering_ops();
Family sorting_ops();
Family stacked_rnn_ops();
Family tagging_ops();
Family transcripts_ops();
Family view_ops();

const Composite* find_composite(const Signature& signature) {
  static const std::vector<const Composite*> kByRow = [] {
    std::vector<const Composite*> by_row(all_signatures().size());
    for (const Family family :
         {activation_ops(),  alignment_losses_ops(), arithmetic_ops(),   array_ops(),      box_ops(),
          builtin_ops(),     convolution_ops(),      creation_ops(),     cutting_ops(),    diagonal_ops(),
          einsum_ops(),      elementary_ops(),       indexing_ops(),     loss_ops(),       normalization_ops(),
          pooling_ops(),     product_ops(),          quantization_ops(), recurrent_ops(),  reduction_ops(),
          region_ops(),      resizing_ops(),         sampling_ops(),     scattering_ops(), sorting_ops(),
          stacked_rnn_ops(), tagging_ops(),          transcripts_ops(),  view_ops()}) {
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
