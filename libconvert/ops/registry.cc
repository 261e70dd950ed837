#include "libconvert/ops/registry.h"

namespace pirogue::core {

Family accuracy_ops();
Family activation_ops();
Family alignment_losses_ops();
Family arithmetic_ops();
Family array_ops();
Family attention_ops();
Family bit_ops();
Family box_ops();
Family builtin_ops();
Family choice_ops();
Family complex_part_ops();
Family convolution_ops();
Family counting_ops();
Family creation_ops();
Family cutting_ops();
Family diagonal_ops();
Family distribution_ops();
Family dropout_ops();
Family einsum_ops();
Family elementary_ops();
Family factorization_ops();
Family fused_ops();
Family indexed_pooling_ops();
Family indexing_ops();
Family loss_ops();
Family normalization_ops();
Family order_statistic_ops();
Family pooling_ops();
Family prior_ops();
Family product_ops();
Family proposal_ops();
Family pyramid_ops();
Family quantization_ops();
Family random_ops();
Family recommendation_ops();
Family recurrent_ops();
Family reduction_ops();
Family region_ops();
Family resizing_ops();
Family sampling_ops();
Family scattering_ops();
Family selection_ops();
Family sequence_layout_ops();
Family sequence_pooling_ops();
Family sequence_window_ops();
Family signal_ops();
Family solving_ops();
Family sorting_ops();
Family spectrum_ops();
Family stacked_rnn_ops();
Family suppression_ops();
Family tagging_ops();
Family text_matching_ops();
Family transcripts_ops();
Family tree_loss_ops();
Family unpooling_ops();
Family view_ops();
Family yolo_ops();

const Composite* find_composite(const Signature& signature) {
  static const std::vector<const Composite*> kByRow = [] {
    std::vector<const Composite*> by_row(all_signatures().size());
    for (const Family family : {accuracy_ops(),
                                activation_ops(),
                                alignment_losses_ops(),
                                arithmetic_ops(),
                                array_ops(),
                                attention_ops(),
                                bit_ops(),
                                box_ops(),
                                builtin_ops(),
                                choice_ops(),
                                complex_part_ops(),
                                convolution_ops(),
                                counting_ops(),
                                creation_ops(),
                                cutting_ops(),
                                diagonal_ops(),
                                distribution_ops(),
                                dropout_ops(),
                                einsum_ops(),
                                elementary_ops(),
                                factorization_ops(),
                                fused_ops(),
                                indexed_pooling_ops(),
                                indexing_ops(),
                                loss_ops(),
                                normalization_ops(),
                                order_statistic_ops(),
                                pooling_ops(),
                                prior_ops(),
                                product_ops(),
                                proposal_ops(),
                                pyramid_ops(),
                                quantization_ops(),
                                random_ops(),
                                recommendation_ops(),
                                recurrent_ops(),
                                reduction_ops(),
                                region_ops(),
                                resizing_ops(),
                                sampling_ops(),
                                scattering_ops(),
                                selection_ops(),
                                sequence_layout_ops(),
                                sequence_pooling_ops(),
                                sequence_window_ops(),
                                signal_ops(),
                                solving_ops(),
                                sorting_ops(),
                                spectrum_ops(),
                                stacked_rnn_ops(),
                                suppression_ops(),
                                tagging_ops(),
                                text_matching_ops(),
                                transcripts_ops(),
                                tree_loss_ops(),
                                unpooling_ops(),
                                view_ops(),
                                yolo_ops()}) {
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
