#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Tensor ints(const std::vector<int64_t>& values) { return i64({std::ssize(values)}, values); }
Tensor column(const std::vector<double>& values) { return f32({std::ssize(values), 1}, values); }

// The sequences (3, 1), () and (2, 5, 5), and then the other inputs.
NamedTensors with_x(const NamedTensors& others = {}) {
  NamedTensors inputs{{"X", column({3, 1, 2, 5, 5})}, {"X.lod0", ints({0, 2, 2, 5})}};
  inputs.insert(inputs.end(), others.begin(), others.end());
  return inputs;
}

auto is_sequences(const Tensor& rows, const std::vector<int64_t>& offsets) {
  return ElementsAre(near(rows), near(ints(offsets)));
}

std::string failure(const std::string& type, const NamedTensors& inputs, const ir::Attributes& attributes = {}) {
  return error_of([&] { run_legacy_op(type, inputs, attributes); });
}

TEST(SequencePooling, AnEmptySequenceGivesThePadValue) {
  const std::vector<std::pair<const char*, std::vector<double>>> kinds{
      {"SUM", {4, 9, 12}},  {"AVERAGE", {2, 9, 4}}, {"SQRT", {2.828427, 9, 6.928203}},
      {"FIRST", {3, 9, 2}}, {"LAST", {1, 9, 5}},    {"MAX", {3, 9, 5}}};
  for (const auto& [kind, expected] : kinds) {
    const ir::Attributes attributes{{"pooltype", kind}, {"pad_value", 9.0}};
    EXPECT_THAT(run_legacy_op("sequence_pool", with_x(), attributes), ElementsAre(near(column(expected))));
    EXPECT_THAT(run_legacy_op("sequence_pool", {{"X", column({})}, {"X.lod0", ints({0, 0})}}, attributes),
                ElementsAre(near(column({9}))));
  }
  EXPECT_THAT(run_legacy_op("sequence_pool", with_x(), {{"pooltype", "MAX"}}, {"MaxIndex"}),
              ElementsAre(near(tensor(DType::kInt32, {3, 1}, {0, -1, 3}))));
  EXPECT_THAT(failure("sequence_pool", with_x(), {{"pooltype", "MODE"}}), HasSubstr("'MODE' is not a kind"));
  EXPECT_THAT(failure("sequence_pool", {{"X", column({1})}}), HasSubstr("has no sequence offsets"));
}

TEST(SequencePooling, TheOuterLevelStays) {
  const NamedTensors x{{"X", column({1, 2, 3})}, {"X.lod0", ints({0, 2})}, {"X.lod1", ints({0, 1, 3})}};
  EXPECT_THAT(run_legacy_op("sequence_pool", x, {{"pooltype", "SUM"}}), is_sequences(column({1, 5}), {0, 2}));
  EXPECT_THAT(failure("sequence_concat", x), HasSubstr("one level of sequence offsets, not 2"));
}

TEST(SequencePooling, SegmentsComeFromSortedIds) {
  const auto with_ids = [](const std::vector<int64_t>& ids) {
    return NamedTensors{{"X", column({-1, -2, -3})}, {"SegmentIds", ints(ids)}};
  };
  EXPECT_THAT(run_legacy_op("segment_pool", with_ids({1, 1, 3}), {{"pooltype", "MAX"}})[0],
              near(column({0, -1, 0, -3})));
  EXPECT_THAT(failure("segment_pool", with_ids({0, 2, 1})), HasSubstr("1 comes after 2"));
  EXPECT_THAT(failure("segment_pool", with_ids({0, 0, INT64_MAX})), HasSubstr("too many segments"));
}

TEST(SequencePooling, SoftmaxAndScatterStayWithinEachSequence) {
  EXPECT_THAT(run_legacy_op("sequence_softmax", {{"X", column({900, 900, -900})}, {"X.lod0", ints({0, 2, 3})}}),
              is_sequences(column({0.5, 0.5, 1}), {0, 2, 3}));
  NamedTensors inputs{{"X", counting({2, 2})},
                      {"Ids", i64({3, 1}, {1, 1, 0})},
                      {"Ids.lod0", ints({0, 2, 3})},
                      {"Updates", column({10, 20, 40})}};
  EXPECT_THAT(run_legacy_op("sequence_scatter", inputs), ElementsAre(near(f32({2, 2}, {0, 31, 42, 3}))));
  inputs[1].second = i64({3, 1}, {2, 1, 0});
  EXPECT_THAT(failure("sequence_scatter", inputs), HasSubstr("index 2"));
}

TEST(SequencePooling, FusedOpsPoolEachSlot) {
  EXPECT_THAT(run_legacy_op("fusion_seqpool_concat", with_x(with_x())),
              is_sequences(f32({3, 2}, {4, 4, 0, 0, 12, 12}), {0, 1, 2, 3}));
  EXPECT_THAT(run_legacy_op("fused_embedding_seq_pool",
                            {{"W", counting({3, 2})}, {"Ids", i64({3, 1}, {2, 1, 0})}, {"Ids.lod0", ints({0, 2, 3})}},
                            {{"padding_idx", 1}}),
              ElementsAre(near(f32({2, 2}, {4, 5, 0, 1}))));
}

TEST(SequenceLayout, NewOffsetsAreChecked) {
  const Tensor x = with_x()[0].second;
  EXPECT_THAT(run_legacy_op("lod_reset", with_x(), {{"target_lod", Ints{0, 4, 5}}}), is_sequences(x, {0, 4, 5}));
  EXPECT_THAT(run_legacy_op("lod_reset", with_x({{"Y", x}, {"Y.lod0", ints({0, 5})}})), is_sequences(x, {0, 5}));
  EXPECT_THAT(run_legacy_op("lod_reset", with_x({{"Y", ints({0, 1, 2, 3, 4, 5})}}), {{"append", true}}),
              ElementsAre(near(x), near(ints({0, 2, 2, 5})), near(ints({0, 1, 2, 3, 4, 5}))));
  for (const Ints& offsets : {Ints{0, 4}, Ints{1, 5}, Ints{0, 6, 5}, Ints{}})
    EXPECT_THAT(failure("lod_reset", with_x(), {{"target_lod", offsets}}), HasSubstr("must rise from 0 to 5"));
}

TEST(SequenceLayout, ExpandRepeatsSequencesOrRows) {
  const NamedTensors y{{"Y", counting({3, 1})}, {"Y.lod0", ints({0, 2, 3, 3})}};
  EXPECT_THAT(run_legacy_op("sequence_expand", with_x(y)), is_sequences(column({3, 1, 3, 1}), {0, 2, 4, 4}));
  const NamedTensors rows{{"X", column({7, 8, 9})}, y[0], y[1]};
  EXPECT_THAT(run_legacy_op("sequence_expand", rows), ElementsAre(near(column({7, 7, 8}))));
  EXPECT_THAT(run_legacy_op("sequence_expand_as", rows), is_sequences(column({7, 7, 8}), {0, 2, 3, 3}));
  EXPECT_THAT(failure("sequence_expand", rows, {{"ref_level", 1}}), HasSubstr("no level 1"));
  EXPECT_THAT(failure("sequence_expand_as", with_x(y)), HasSubstr("not for 5 and 3"));
}

TEST(SequenceLayout, RowsMoveWithinTheirSequence) {
  EXPECT_THAT(run_legacy_op("sequence_concat", with_x({{"X", column({7, 8})}, {"X.lod0", ints({0, 1, 2, 2})}})),
              is_sequences(column({3, 1, 7, 8, 2, 5, 5}), {0, 3, 4, 7}));
  EXPECT_THAT(run_legacy_op("sequence_reverse", with_x(), {}, {"Y"}),
              is_sequences(column({1, 3, 5, 5, 2}), {0, 2, 2, 5}));
  EXPECT_THAT(run_legacy_op("sequence_slice", with_x({{"Offset", ints({1, 0, 0})}, {"Length", ints({1, 0, 2})}})),
              is_sequences(column({1, 2, 5}), {0, 1, 1, 3}));
  EXPECT_THAT(failure("sequence_slice", with_x({{"Offset", ints({1, 0, 0})}, {"Length", ints({2, 0, 2})}})),
              HasSubstr("2 rows from row 1 on of a sequence of 2"));
  EXPECT_THAT(run_legacy_op("sequence_erase", {{"X", i64({3, 1}, {4, 6, 4})}, {"X.lod0", ints({0, 2, 3})}},
                            {{"tokens", Ints{4}}}),
              is_sequences(i64({1, 1}, {6}), {0, 1, 1}));
}

TEST(SequenceLayout, PaddingComesAndGoes) {
  const NamedTensors inputs = with_x({{"PadValue", f32({1}, {9})}});
  const Tensor padded = f32({3, 3, 1}, {3, 1, 9, 9, 9, 9, 2, 5, 5});
  EXPECT_THAT(run_legacy_op("sequence_pad", inputs, {}, {"Out", "Length"}),
              ElementsAre(near(padded), near(ints({2, 0, 3}))));
  EXPECT_THAT(error_of([&] { run_legacy_op("sequence_pad", inputs, {{"padded_length", 2}}); }),
              HasSubstr("3 rows cannot be padded to 2"));
  EXPECT_THAT(run_legacy_op("sequence_unpad", {{"X", padded}, {"Length", ints({2, 0, 3})}}),
              is_sequences(inputs[0].second, {0, 2, 2, 5}));
  EXPECT_THAT(failure("sequence_unpad", {{"X", padded}, {"Length", ints({4, 0, 3})}}), HasSubstr("4 is outside"));
}

TEST(SequenceLayout, ReshapeScalesTheOffsets) {
  EXPECT_THAT(
      run_legacy_op("sequence_reshape", {{"X", counting({6, 1})}, {"X.lod0", ints({0, 2, 6})}}, {{"new_dim", 2}}),
      is_sequences(counting({3, 2}), {0, 1, 3}));
  EXPECT_THAT(failure("sequence_reshape", with_x(), {{"new_dim", 5}}), HasSubstr("2 elements does not make rows of 5"));
}

TEST(SequenceLayout, ABatchIsAsLargeAsItsNumberOfSequences) {
  EXPECT_THAT(
      run_legacy_op("fill_constant_batch_size_like", {{"Input", counting({3, 1})}, {"Input.lod0", ints({0, 1, 3})}},
                    {{"shape", Ints{-1, 1}}, {"value", 4.0}}),
      ElementsAre(near(column({4, 4}))));
}

TEST(SequenceWindows, WindowsEndWithTheirSequence) {
  const NamedTensors inputs = with_x({{"Filter", column({100, 10, 1})}, {"PaddingData", column({7, 8})}});
  ir::Attributes attributes{{"contextLength", 3}, {"contextStart", -1}};
  EXPECT_THAT(run_legacy_op("sequence_conv", inputs, attributes),
              is_sequences(column({31, 310, 25, 255, 550}), {0, 2, 2, 5}));
  attributes.emplace_back("paddingTrainable", true);
  EXPECT_THAT(run_legacy_op("sequence_conv", inputs, attributes)[0], near(column({731, 318, 725, 255, 558})));
  EXPECT_THAT(failure("sequence_conv", inputs, {{"contextLength", 2}}), HasSubstr("does not fit a context of 2"));
  EXPECT_THAT(run_legacy_op("row_conv", with_x({{"Filter", column({10, 1})}}))[0], near(column({31, 10, 25, 55, 50})));
  EXPECT_THAT(run_legacy_op("sequence_enumerate", {{"X", i64({3, 1}, {4, 5, 6})}, {"X.lod0", ints({0, 2, 3})}},
                            {{"win_size", 2}, {"pad_value", 9}}),
              is_sequences(i64({3, 2}, {4, 5, 5, 9, 6, 9}), {0, 2, 3}));
}

TEST(SequenceWindows, PositionsStartAnewInEachSequence) {
  EXPECT_THAT(run_legacy_op("add_position_encoding", {{"X", counting({3, 4})}, {"X.lod0", ints({0, 2, 3})}},
                            {{"alpha", 0.0}})[0],
              near(f32({3, 4}, {0, 0, 1, 1, 0.841471, 0.0001, 0.540302, 1, 0, 0, 1, 1})));
}

TEST(SequenceWindows, EachImageBecomesASequence) {
  NamedTensors inputs{{"X", counting({2, 1, 1, 3})}};
  const ir::Attributes attributes{{"kernels", Ints{1, 2}}};
  EXPECT_THAT(run_legacy_op("im2sequence", inputs, attributes),
              is_sequences(f32({4, 2}, {0, 1, 1, 2, 3, 4, 4, 5}), {0, 2, 4}));
  inputs.emplace_back("Y", f32({2, 2}, {1, 2, 1, 3}));
  EXPECT_THAT(run_legacy_op("im2sequence", inputs, attributes),
              is_sequences(f32({3, 2}, {0, 1, 3, 4, 4, 5}), {0, 1, 3}));
  inputs[1].second = f32({2, 2}, {1, 2, 1, 4});
  EXPECT_THAT(failure("im2sequence", inputs, attributes), HasSubstr("size 4 does not fit image 1"));
}

TEST(TextMatching, EachPairHasItsOwnImage) {
  const NamedTensors y{{"Y", column({1, 2, 10})}, {"Y.lod0", ints({0, 2, 3, 3})}, {"W", f32({1, 2, 1}, {1, -1})}};
  EXPECT_THAT(run_legacy_op("match_matrix_tensor", with_x(y), {{"dim_t", 2}}),
              is_sequences(column({3, 6, 1, 2, -3, -6, -1, -2}), {0, 8, 8, 8}));
  NamedTensors inputs = with_x({{"ROW", counting({2, 1})},
                                {"ROW.lod0", ints({0, 1, 1, 2})},
                                {"COLUMN", counting({5, 1})},
                                {"COLUMN.lod0", ints({0, 2, 2, 5})},
                                {"W", f32({1, 2}, {10, 1})}});
  EXPECT_THAT(run_legacy_op("var_conv_2d", inputs, {{"KernelW", 2}, {"StrideW", 2}}),
              is_sequences(column({3, 2, 55}), {0, 1, 1, 3}));
  inputs[3].second = ints({0, 2, 2, 2});
  EXPECT_THAT(failure("var_conv_2d", inputs, {{"KernelW", 2}}), HasSubstr("must have [4, 0, 0] elements"));
}

}  // namespace
}  // namespace pirogue::test
