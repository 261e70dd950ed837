#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Recommendation, CvmRatesOrDropsShowsAndClicks) {
  const NamedTensors operands{{"x", f32({1, 3}, {3, 1, 7})}, {"cvm", counting({1, 2})}};
  EXPECT_THAT(run_op("cvm", operands)[0], near(f32({1, 3}, {1.386294, -0.693147, 7})));
  EXPECT_THAT(run_op("cvm", operands, {{"use_cvm", false}})[0], near(f32({1, 1}, {7})));
}

TEST(Recommendation, DataNormLeavesUnshownSlotsAtZero) {
  const NamedTensors inputs{{"X", f32({2, 2}, {0, 3, 2, 4})},
                            {"BatchSize", f32({2}, {4, 4})},
                            {"BatchSum", f32({2}, {4, 8})},
                            {"BatchSquareSum", f32({2}, {1, 16})}};
  EXPECT_THAT(run_legacy_op("data_norm", inputs, {}, {"Y"})[0], near(f32({2, 2}, {-2, 0.5, 2, 1})));
  EXPECT_THAT(run_legacy_op("data_norm", inputs, {{"slot_dim", 2}}, {"Y"})[0], near(f32({2, 2}, {0, 0, 2, 1})));
  EXPECT_THAT(error_of([&] { run_legacy_op("data_norm", inputs, {{"slot_dim", 3}}, {"Y"}); }), HasSubstr("slots of 3"));
}

TEST(Recommendation, InstancesAreKeptByAnyOfTheirTags) {
  const auto keep = [](int64_t tag) {
    return run_legacy_op("filter_by_instag",
                         {{"Ins", counting({4, 1})},
                          {"Ins.lod0", i64({4}, {0, 1, 2, 4})},
                          {"Ins_tag", i64({4, 1}, {7, 8, 9, 7})},
                          {"Ins_tag.lod0", i64({4}, {0, 1, 2, 4})},
                          {"Filter_tag", i64({1}, {tag})}},
                         {{"out_val_if_empty", 5}}, {"Out", "LossWeight", "IndexMap"});
  };
  const auto two = near(i64({3}, {0, 1, 2}));
  EXPECT_THAT(keep(7), ElementsAre(near(f32({3, 1}, {0, 2, 3})), near(i64({3}, {0, 1, 3})), near(f32({2, 1}, {1, 1})),
                                   two, near(i64({2, 3}, {0, 0, 1, 1, 2, 2})), two));
  const auto one = near(i64({2}, {0, 1}));
  EXPECT_THAT(keep(1),
              ElementsAre(near(f32({1, 1}, {5})), one, near(f32({1, 1}, {0})), one, near(i64({1, 3}, {0, 1, 1})), one));
}

TEST(Recommendation, PartialOpsTakeTheSameColumnsOfEach) {
  const NamedTensors operands{{"x", f32({1, 3}, {1, 2, 3})}, {"x", f32({1, 3}, {4, 5, 6})}};
  EXPECT_THAT(run_op("partial_concat", operands, {{"start_index", -2}})[0], near(f32({1, 4}, {2, 3, 5, 6})));
  EXPECT_THAT(run_op("partial_sum", operands, {{"start_index", 1}, {"length", 1}})[0], near(f32({1, 1}, {7})));
  EXPECT_THAT(error_of([&] { run_legacy_op("partial_sum", {{"X", counting({1, 3})}}, {{"length", 4}}); }),
              HasSubstr("cannot take 4 columns"));
}

TEST(Recommendation, HashHasASeedForEachResult) {
  const NamedTensors operands{{"x", i64({2, 1}, {1, 4294967297})}};
  EXPECT_THAT(run_op("hash", operands, {{"num_hash", 2}, {"mod_by", 10000}})[0],
              near(i64({2, 2, 1}, {1269, 9609, 3868, 7268})));
  EXPECT_THAT(error_of([&] { run_legacy_op("hash", {{"X", i64({1, 1}, {1})}}, {{"mod_by", 0}}); }),
              HasSubstr("must be positive"));
}

TEST(Recommendation, TreeNodesGiveTheirChildren) {
  const Tensor tree = i64({4, 5}, {0, 0, 0, 1, 1, 0, 0, 0, 2, 3, 0, 1, 1, 0, 0, 8, 1, 1, 0, 0});
  EXPECT_THAT(run_op("tdm_child", {{"x", i64({3}, {0, 1, 3})}, {"tree_info", tree}},
                     {{"child_nums", 2}, {"dtype", DType::kInt64}}),
              ElementsAre(near(i64({3, 2}, {0, 0, 2, 3, 0, 0})), near(i64({3, 2}, {0, 0, 0, 1, 0, 0}))));
}

TEST(Recommendation, AQuantisedRowHasFourBytesInEachFloat) {
  // The bytes of 1.0 are 0, 0, 128 and 63.
  EXPECT_THAT(run_op("lookup_table_dequant", {{"w", f32({1, 3}, {1, 513, 1})}, {"ids", i64({2, 1}, {0, 5})}},
                     {{"padding_idx", 5}})[0],
              near(f32({2, 4}, {1, 1, 257, 127, 0, 0, 0, 0})));
}

}  // namespace
}  // namespace pirogue::test
