#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Scattering, SetValueFollowsPythonsIndexing) {
  // x[1, ::-2, None] = [[8], [9]]
  EXPECT_THAT(run_op("set_value_with_tensor", {{"x", counting({2, 3})}, {"values", f32({2, 1}, {8, 9})}},
                     {{"axes", Ints{0, 1}},
                      {"starts", Ints{1, INT32_MAX}},
                      {"ends", Ints{2, INT32_MIN}},
                      {"steps", Ints{1, -2}},
                      {"decrease_axes", Ints{0}},
                      {"none_axes", Ints{2}}})[0],
              near(f32({2, 3}, {0, 1, 2, 9, 4, 8})));
}

TEST(Scattering, AnEndOfMinusOneGoingBackwardsDependsOnTheFormat) {
  const ir::Attributes attributes{
      {"axes", Ints{0}}, {"starts", Ints{1}}, {"ends", Ints{-1}}, {"steps", Ints{-1}}, {"values", Ints{9}}};
  EXPECT_THAT(run_legacy_op("set_value", {{"Input", counting({3})}}, attributes)[0], near(f32({3}, {9, 9, 2})));
  EXPECT_THAT(run_op("set_value", {{"x", counting({3})}}, attributes)[0], near(counting({3})));
}

TEST(Scattering, RepeatedRowsOverwriteOrAddUp) {
  const NamedTensors operands{{"x", counting({3})}, {"index", i64({2}, {1, 1})}, {"updates", f32({2}, {10, 20})}};
  EXPECT_THAT(run_op("scatter", operands)[0], near(f32({3}, {0, 20, 2})));
  EXPECT_THAT(run_op("scatter", operands, {{"overwrite", false}})[0], near(f32({3}, {0, 30, 2})));
}

TEST(Scattering, AddsAtTuplesAndAlongAnAxis) {
  const auto added_at = [](const Tensor& index) {
    return run_op("scatter_nd_add", {{"x", counting({2, 2})}, {"index", index}, {"updates", f32({2}, {10, 20})}})[0];
  };
  EXPECT_THAT(added_at(i64({2, 2}, {1, 0, 1, 0})), near(f32({2, 2}, {0, 1, 32, 3})));
  EXPECT_THAT(error_of([&] { added_at(i64({2, 2}, {0, 2, 0, 0})); }), testing::HasSubstr("index 2 is out of range"));
  EXPECT_THAT(
      run_op("index_add", {{"x", counting({2, 2})}, {"index", i64({1}, {1})}, {"add_value", f32({2, 1}, {10, 20})}},
             {{"axis", 1}})[0],
      near(f32({2, 2}, {0, 11, 2, 23})));
}

TEST(Scattering, IndexPutTakesIntegersOrAMask) {
  EXPECT_THAT(run_op("index_put", {{"x", counting({2, 2})},
                                   {"indices", i64({2}, {0, 1})},
                                   {"indices", i64({1}, {-1})},
                                   {"value", f32({}, {9})}})[0],
              near(f32({2, 2}, {0, 9, 2, 9})));
  const auto masked = [](const Tensor& value) {
    return run_op("index_put", {{"x", counting({3, 2})}, {"indices", booleans({3}, {1, 0, 1})}, {"value", value}})[0];
  };
  EXPECT_THAT(masked(f32({2}, {8, 9})), near(f32({3, 2}, {8, 9, 2, 3, 8, 9})));
  EXPECT_THAT(masked(f32({2, 2}, {6, 7, 8, 9})), near(f32({3, 2}, {6, 7, 2, 3, 8, 9})));
  EXPECT_THAT(error_of([&] { masked(counting({3, 2})); }), testing::HasSubstr("cannot broadcast"));
  EXPECT_THAT(run_op("index_put", {{"x", counting({2, 3})},
                                   {"indices", i64({1}, {-1})},
                                   {"indices", booleans({3}, {1, 0, 1})},
                                   {"value", f32({2}, {8, 9})}})[0],
              near(f32({2, 3}, {0, 1, 2, 8, 4, 9})));
}

TEST(Scattering, PutAlongAxisMayLeaveOutWhatWasThere) {
  const auto put = [](const char* reduce, bool include_self) {
    return run_op("put_along_axis",
                  {{"arr", f32({2}, {3, 5})}, {"indices", i64({2}, {0, 0})}, {"values", f32({2}, {4, 8})}},
                  {{"axis", 0}, {"reduce", reduce}, {"include_self", include_self}})[0];
  };
  EXPECT_THAT(put("assign", true), near(f32({2}, {8, 5})));
  EXPECT_THAT(put("mean", true), near(f32({2}, {5, 5})));
  EXPECT_THAT(put("mean", false), near(f32({2}, {6, 5})));
  EXPECT_THAT(put("mul", false), near(f32({2}, {32, 5})));
  EXPECT_THAT(put("amin", false), near(f32({2}, {4, 5})));
}

TEST(SetValue, AnIndexOutOfRangeIsAnError) {
  const ir::Attributes attributes{
      {"axes", Ints{0}}, {"decrease_axes", Ints{0}}, {"starts", Ints{5}}, {"ends", Ints{6}}, {"steps", Ints{1}}};
  EXPECT_THAT(error_of([&] {
                run_op("set_value_with_tensor", {{"x", counting({5, 2})}, {"values", f32({}, {1})}}, attributes);
              }),
              testing::HasSubstr("index 5 is out of range for a size of 5"));
}

TEST(Scattering, EdgesCarryRows) {
  const auto send = [](const char* kind, int64_t rows) {
    return run_legacy_op(
        "graph_send_recv",
        {{"X", f32({3}, {-1, -2, -6})}, {"Src_index", i64({3}, {0, 1, 2})}, {"Dst_index", i64({3}, {2, 0, 0})}},
        {{"reduce_op", kind}, {"out_size", Ints{rows}}})[0];
  };
  EXPECT_THAT(send("SUM", 4), near(f32({4}, {-8, 0, -1, 0})));
  EXPECT_THAT(send("MEAN", 0), near(f32({3}, {-4, 0, -1})));
  EXPECT_THAT(send("MAX", 0), near(f32({3}, {-2, 0, -1})));
  EXPECT_THAT(error_of([&] { send("SUM", 2); }), testing::HasSubstr("out of range"));
}

}  // namespace
}  // namespace pirogue::test
