#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Tensor sticky_transitions() { return f32({4, 2}, {0, 0.25, 0, 0, 1, -1, -1, 1}); }

TEST(Tagging, CrfDecodingFindsTheBestPathOrChecksLabels) {
  const Tensor offsets = i64({4}, {0, 1, 1, 3});
  EXPECT_THAT(run_op("crf_decoding", {{"emission", f32({3, 2}, {0, 1, 0, 0.5, 3, 0})},
                                      {"emission.lod0", offsets},
                                      {"transition", sticky_transitions()}}),
              ElementsAre(near(i64({3, 1}, {1, 0, 0})), near(offsets)));
  NamedTensors padded{{"emission", f32({2, 2, 2}, {0, 1, 9, 9, 0, 0.5, 3, 0})},
                      {"transition", sticky_transitions()},
                      {"label", i64({2, 2}, {1, 0, 1, 0})},
                      {"length", i64({2}, {1, 2})}};
  EXPECT_THAT(run_op("crf_decoding", padded)[0], near(i64({2, 2}, {1, 0, 0, 1})));
  padded.back().second = i64({2}, {1, 3});
  EXPECT_THAT(error_of([&] { run_op("crf_decoding", padded); }), HasSubstr("length 3 is not between 0 and 2"));
}

TEST(Tagging, ViterbiPathsAreAsLongAsTheLongestSequence) {
  const NamedTensors operands{{"potentials", f32({2, 3, 2}, {0, 0.5, 3, 0, 9, 9, 0, 1, 9, 9, 9, 9})},
                              {"transition_params", f32({2, 2}, {1, -1, -1, 1})},
                              {"lengths", i64({2}, {2, 1})}};
  EXPECT_THAT(run_op("viterbi_decode", operands, {{"include_bos_eos_tag", false}}),
              ElementsAre(near(f32({2}, {4, 1})), near(i64({2, 2}, {0, 0, 1, 0}))));
  EXPECT_THAT(run_op("viterbi_decode", operands),
              ElementsAre(near(f32({2}, {4.5, 1})), near(i64({2, 2}, {1, 0, 1, 0}))));
}

TEST(Tagging, CrfCostIsTheNegativeLogLikelihood) {
  const auto run = [](int64_t last) {
    return run_legacy_op("linear_chain_crf",
                         {{"Emission", f32({3, 2}, {1, 0, 0, 0.5, 2, 0})},
                          {"Transition", sticky_transitions()},
                          {"Label", i64({3, 1}, {0, 1, last})},
                          {"Label.lod0", i64({3}, {0, 0, 3})}},
                         {}, {"LogLikelihood"});
  };
  EXPECT_THAT(run(0), ElementsAre(near(f32({2, 1}, {0, 3.803512}))));
  EXPECT_THAT(error_of([&] { run(2); }), HasSubstr("label 2 is out of range for 2 classes"));
}

TEST(AlignmentLosses, CtcSumsAllPathsAndGivesZeroIfThereIsNone) {
  const NamedTensors operands{{"logits", f32({2, 3, 2}, std::vector(12, 7.0))},
                              {"label", i64({3, 2}, {1, -1, 1, 1, -1, -1})},
                              {"logits_length", i64({3}, {2, 2, 1})},
                              {"labels_length", i64({3}, {1, 2, 0})}};
  EXPECT_THAT(run_op("warpctc", operands)[0], near(f32({3, 1}, {-std::log(0.75), 0, std::log(2)})));
  const Tensor offsets = i64({2}, {0, 1});
  const NamedTensors inputs{
      {"Logits", counting({1, 2})}, {"Logits.lod0", offsets}, {"Label", i64({1, 1}, {1})}, {"Label.lod0", offsets}};
  EXPECT_THAT(error_of([&] { run_legacy_op("warpctc", inputs, {{"blank", 2}}, {"Loss"}); }),
              HasSubstr("blank 2 is out of range"));
}

TEST(AlignmentLosses, TransducerSumsAllPaths) {
  const auto run = [](int64_t labels) {
    return run_op("warprnnt", {{"input", f32({1, 2, 2, 2}, std::vector(8, -1.0))},
                               {"label", i64({1, 2}, {1, 1})},
                               {"input_lengths", i64({1}, {2})},
                               {"label_lengths", i64({1}, {labels})}})[0];
  };
  EXPECT_THAT(run(1), near(f32({1}, {3 - std::log(2)})));
  EXPECT_THAT(error_of([&] { run(2); }), HasSubstr("2 labels need more than 2 rows"));
}

TEST(Transcripts, CtcAlignDropsBlanksAndRepeats) {
  EXPECT_THAT(run_op("ctc_align", {{"input", i64({6, 1}, {1, 1, 0, 1, 1, 2})}, {"input.lod0", i64({3}, {0, 4, 6})}}),
              ElementsAre(near(i64({4, 1}, {1, 1, 1, 2})), near(i64({3}, {0, 2, 4}))));
  EXPECT_THAT(run_op("ctc_align", {{"input", i64({1, 1}, {0})}, {"input.lod0", i64({2}, {0, 1})}}),
              ElementsAre(near(i64({1, 1}, {-1})), near(i64({2}, {0, 0}))));
  EXPECT_THAT(run_op("ctc_align", {{"input", i64({2, 3}, {0, 1, 1, 2, 3, 4})}, {"input_length", i64({2, 1}, {3, 1})}},
                     {{"merge_repeated", false}, {"padding_value", 9}}),
              ElementsAre(near(i64({2, 3}, {1, 1, 9, 2, 9, 9})), near(i64({2, 1}, {2, 1}))));
}

TEST(Transcripts, EditDistanceCountsEdits) {
  const NamedTensors operands{{"hyps", i64({5, 1}, {1, 2, 3, 4, 5})},
                              {"hyps.lod0", i64({3}, {0, 4, 5})},
                              {"refs", i64({4, 1}, {2, 9, 4, 7})},
                              {"refs.lod0", i64({3}, {0, 4, 4})}};
  EXPECT_THAT(run_op("edit_distance", operands), ElementsAre(near(i64({1}, {2})), near(f32({2, 1}, {3, 1}))));
  EXPECT_THAT(error_of([&] { run_op("edit_distance", operands, {{"normalized", true}}); }),
              HasSubstr("reference 1 is empty"));
}

TEST(Transcripts, GatherTreeFollowsParents) {
  const auto run = [](int64_t parent) {
    return run_op("gather_tree", {{"ids", i64({3, 1, 2}, {1, 2, 3, 4, 5, 6})},
                                  {"parents", i64({3, 1, 2}, {-1, -1, 1, 1, parent, 0})}})[0];
  };
  EXPECT_THAT(run(1), near(i64({3, 1, 2}, {2, 2, 4, 3, 5, 6})));
  EXPECT_THAT(error_of([&] { run(2); }), HasSubstr("parent 2 is out of range for 2 beams"));
}

}  // namespace
}  // namespace pirogue::test
