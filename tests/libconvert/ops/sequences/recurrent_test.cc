#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::_;
using testing::ElementsAre;
using testing::HasSubstr;

// Relu cells of size 1 that add their input to their state, and start at 10, 20, and so on.
NamedTensors summing_cells(const Tensor& x, int64_t cells) {
  const Dim batch = x.shape()[1];
  std::vector<double> first(cells * batch.value());
  for (size_t i = 0; i < first.size(); ++i) first[i] = 10.0 * static_cast<double>(i + 1);
  NamedTensors inputs{{"Input", x}, {"PreState", f32({cells, batch, 1}, first)}};
  inputs.insert(inputs.end(), 2 * cells, {"WeightList", f32({1, 1}, {1})});
  inputs.insert(inputs.end(), 2 * cells, {"WeightList", f32({1}, {0})});
  return inputs;
}

std::vector<Tensor> run_sums(const NamedTensors& inputs, ir::Attributes attributes) {
  attributes.insert(attributes.end(), {{"mode", "RNN_RELU"}, {"hidden_size", 1}});
  return run_legacy_op("rnn", inputs, attributes, {"Out", "State"});
}

TEST(Rnn, BothDirectionsStopAtEachLength) {
  NamedTensors inputs = summing_cells(counting({2, 3, 1}), 2);
  inputs.emplace_back("SequenceLength", i64({3}, {2, 1, 0}));
  EXPECT_THAT(run_sums(inputs, {{"is_bidirec", true}}),
              ElementsAre(near(f32({2, 3, 2}, {10, 43, 21, 51, 0, 0, 13, 43, 0, 0, 0, 0})),
                          near(f32({2, 3, 1}, {13, 21, 30, 43, 51, 60}))));
  inputs.back().second = i64({3}, {2, 3, 0});
  EXPECT_THAT(error_of([&] { run_sums(inputs, {{"is_bidirec", true}}); }), HasSubstr("sequence 1 cannot have 3 steps"));
  EXPECT_THAT(error_of([&] { run_sums(inputs, {}); }), HasSubstr("need 4 weights each, not 8"));
}

TEST(Rnn, NoStepsLeaveTheFirstState) {
  EXPECT_THAT(run_sums(summing_cells(f32({0, 1, 1}, {}), 1), {}),
              ElementsAre(near(f32({0, 1, 1}, {})), near(f32({1, 1, 1}, {10}))));
}

TEST(Rnn, DropoutComesBetweenLayersInTraining) {
  const auto run = [](const Tensor& x, double rate, bool is_test) {
    return run_sums(summing_cells(x, 2), {{"num_layers", 2}, {"dropout_prob", rate}, {"is_test", is_test}})[0];
  };
  EXPECT_THAT(run(counting({2, 1, 1}), 1, true), near(f32({2, 1, 1}, {30, 41})));
  EXPECT_THAT(run(counting({2, 1, 1}), 1, false), near(f32({2, 1, 1}, {20, 20})));
  // The first layer gives 10 at each step, and the second adds up what is kept of that.
  const std::vector<double> sums = run(f32({400, 1, 1}, std::vector(400, 0.0)), 0.75, false).elements<double>();
  for (size_t i = 1; i < sums.size(); ++i) EXPECT_THAT(sums[i] - sums[i - 1], testing::AnyOf(0, 40));
  EXPECT_NEAR(sums.back(), 4020, 1400);
}

TEST(Rnn, GatesAreInPaddlesOrder) {
  const auto run = [](const char* mode, const Tensor& x, const std::vector<double>& first,
                      const std::vector<Tensor>& weights) {
    NamedTensors operands{{"x", x}, {"dropout_state_in", tensor(DType::kUint8, {}, {0})}};
    for (const double state : first) operands.emplace_back("pre_state", f32({1, 1, 1}, {state}));
    for (const Tensor& weight : weights) operands.emplace_back("weight_list", weight);
    return run_op("rnn", operands, {{"mode", mode}, {"hidden_size", 1}});
  };
  EXPECT_THAT(run("LSTM", f32({2, 1, 1}, {1, 2}), {0.5, -1},
                  {f32({4, 1}, {0.1, 0.2, 0.3, 0.4}), f32({4, 1}, {0.5, -0.5, 1, -1}), f32({4}, {0, 1, 0, 0}),
                   f32({4}, {0, 0, 0, 0.5})}),
              ElementsAre(near(f32({2, 1, 1}, {-0.191544, -0.054791})), _, near(f32({1, 1, 1}, {-0.054791})),
                          near(f32({1, 1, 1}, {-0.067222})), _));
  EXPECT_THAT(
      run("GRU", f32({1, 1, 1}, {1}), {0.5},
          {f32({3, 1}, {0.1, 0.2, 0.3}), f32({3, 1}, {0.5, -0.5, 1}), f32({3}, {0, 0, 1}), f32({3}, {0, 0, 2})})[0],
      near(f32({1, 1, 1}, {0.752212})));
}

TEST(Recurrent, LstmRunsBackwardsWithPeepholes) {
  const Tensor offsets = i64({3}, {0, 0, 2});
  const Tensor x = f32({2, 4}, {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8});
  const auto run = [&](const std::string& type, NamedTensors inputs, bool has_peepholes = true) {
    inputs.insert(inputs.end(), {{type == "lstm" ? "Weight" : "WeightH", f32({1, 4}, {0.5, -0.5, 1, -1})},
                                 {"Bias", f32({1, 7}, {0, 0, 1, 0, 0.3, -0.2, 0.6})},
                                 {"H0", f32({2, 1}, {9, 0.5})},
                                 {"C0", f32({2, 1}, {9, -1})}});
    return run_legacy_op(type, inputs, {{"is_reverse", true}, {"use_peepholes", has_peepholes}}, {"Hidden", "Cell"});
  };
  const auto expected = ElementsAre(near(f32({2, 1}, {-0.258090, -0.258151})), near(offsets),
                                    near(f32({2, 1}, {-0.465833, -0.591315})), near(offsets));
  EXPECT_THAT(run("lstm", {{"Input", x}, {"Input.lod0", offsets}}), expected);
  EXPECT_THAT(run("fusion_lstm", {{"X", f32({2, 2}, {1, 0, 0, 1})}, {"X.lod0", offsets}, {"WeightX", x}}), expected);
  EXPECT_THAT(run("fused_embedding_fc_lstm", {{"Ids", i64({2, 1}, {1, 0})},
                                              {"Ids.lod0", offsets},
                                              {"Embeddings", f32({2, 4}, {0.5, 0.6, 1.7, 0.8, 0.1, 0.2, 1.3, 0.4})}}),
              expected);
  EXPECT_THAT(error_of([&] { run("lstm", {{"Input", x}, {"Input.lod0", offsets}}, false); }),
              HasSubstr("without peepholes"));
  EXPECT_THAT(error_of([&] { run("lstm", {{"Input", x}}); }), HasSubstr("no sequence offsets"));
  EXPECT_THAT(error_of([&] { run("lstm", {{"Input", x}, {"Input.lod0", i64({2}, {0, 2})}}); }),
              HasSubstr("the first state must be"));
}

TEST(Recurrent, GruWeightsAreTwoMatricesInARow) {
  const Tensor x = f32({1, 6}, {0, 0.1, 0.2, 0.3, 0.4, 0.5});
  const Tensor first = f32({1, 2}, {1, -0.5});
  const Tensor weights = f32({2, 6}, {-0.5, -0.4, -0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6});
  const Tensor offsets = i64({2}, {0, 1});
  for (const bool origin_mode : {false, true}) {
    const auto run = [&](const std::string& type, const NamedTensors& inputs) {
      return run_legacy_op(type, inputs, {{"origin_mode", origin_mode}}, {"Hidden"})[0];
    };
    const auto expected = near(origin_mode ? f32({1, 2}, {0.628530, 0.068247}) : f32({1, 2}, {0.763140, -0.079032}));
    EXPECT_THAT(run("gru", {{"Input", x}, {"Input.lod0", offsets}, {"H0", first}, {"Weight", weights}}), expected);
    EXPECT_THAT(run("gru_unit", {{"Input", x}, {"HiddenPrev", first}, {"Weight", weights}}), expected);
    EXPECT_THAT(
        run("fusion_gru",
            {{"X", f32({1, 1}, {1})}, {"X.lod0", offsets}, {"H0", first}, {"WeightX", x}, {"WeightH", weights}}),
        expected);
  }
}

TEST(Recurrent, GruClipsItsSigmoids) {
  const auto f64 = [](const Shape& shape, const std::vector<double>& elements) {
    return tensor(DType::kFloat64, shape, elements);
  };
  EXPECT_THAT(
      run_legacy_op(
          "gru",
          {{"Input", f64({1, 3}, {30, 0, 1})}, {"Input.lod0", i64({2}, {0, 1})}, {"Weight", f64({1, 3}, {0, 0, 0})}},
          {{"activation", "identity"}}, {"Hidden"})[0],
      near(f64({1, 1}, {0.9999977397}), 1e-9));
}

TEST(Recurrent, LstmUnitIsOneStep) {
  EXPECT_THAT(run_legacy_op("lstm_unit", {{"X", f32({1, 4}, {0.1, 0.2, 0.3, 0.4})}, {"C_prev", f32({1, 1}, {2})}},
                            {{"forget_bias", 1.0}}, {"C", "H"}),
              ElementsAre(near(f32({1, 1}, {1.736515})), near(f32({1, 1}, {0.539873}))));
}

}  // namespace
}  // namespace pirogue::test
