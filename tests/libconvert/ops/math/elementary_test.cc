#include <cmath>

#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

TEST(Elementary, FunctionsGiveTheirDefinedValues) {
  const std::pair<const char*, double> at_one_half[] = {
      {"tan", 0.546302},   {"asin", 0.523599},  {"acos", 1.047198}, {"atan", 0.463648},  {"sinh", 0.521095},
      {"cosh", 1.127626},  {"asinh", 0.481212}, {"acosh", NAN},     {"atanh", 0.549306}, {"expm1", 0.648721},
      {"log1p", 0.405465}, {"log2", -1},        {"log10", -0.30103}};
  for (const auto& [name, value] : at_one_half) {
    EXPECT_THAT(run_op(name, {{"x", f32({1}, {0.5})}})[0], near(f32({1}, {value}))) << name;
  }
  EXPECT_THAT(run_op("sign", {{"x", f32({4}, {-3, 0, 2, NAN})}})[0], near(f32({4}, {-1, 0, 1, NAN})));
  EXPECT_THAT(run_op("trunc", {{"input", f32({2}, {-1.7, 1.7})}})[0], near(f32({2}, {-1, 1})));
  EXPECT_THAT(run_op("logit", {{"x", f32({2}, {0, 0.5})}}, {{"eps", 0.25}})[0], near(f32({2}, {-1.098612, 0})));
  EXPECT_THAT(run_op("atan2", {{"x", i64({1}, {1})}, {"y", i64({1}, {-1})}})[0],
              near(tensor(DType::kFloat64, {1}, {2.356194})));
}

TEST(Elementary, RoundingOfHalvesFollowsTheRelease) {
  const NamedTensors x{{"x", f32({3}, {-0.5, 2.5, 1.26})}};
  EXPECT_THAT(run_op("round", x)[0], near(f32({3}, {-1, 3, 1})));
  EXPECT_THAT(run_op("round", x, {}, ir::Semantics::kFrom31)[0], near(f32({3}, {0, 2, 1})));
  EXPECT_THAT(run_op("round", x, {{"decimals", 1}})[0], near(f32({3}, {-0.5, 2.5, 1.3})));
}

TEST(Elementary, SpecialFunctionsGiveTheirDefinedValues) {
  const std::pair<const char*, double> at_one_half[] = {
      {"erfinv", 0.476936}, {"lgamma", 0.572365}, {"gammaln", 0.572365}, {"digamma", -1.963510},
      {"i0", 1.063483},     {"i0e", 0.645035},    {"i1", 0.257894},      {"i1e", 0.156421}};
  const NamedTensors x{{"x", f32({1}, {0.5})}};
  for (const auto& [name, value] : at_one_half) EXPECT_THAT(run_op(name, x)[0], near(f32({1}, {value}))) << name;
  EXPECT_THAT(run_op("polygamma", {{"x", f32({3}, {0, -1, -1.5})}}, {{"n", 1}})[0],
              near(f32({3}, {INFINITY, INFINITY, 9.379248})));
  EXPECT_THAT(run_op("polygamma", {{"x", f32({3}, {0, -1, -1.5})}}, {{"n", 2}})[0],
              near(f32({3}, {-INFINITY, -INFINITY, -0.236204})));
  EXPECT_THAT(error_of([&] { run_op("polygamma", x, {{"n", -1}}); }), testing::HasSubstr("order -1 is negative"));
  EXPECT_THAT(run_op("gammaincc", {{"x", f32({2}, {1, 2})}, {"y", f32({2}, {0, 3})}})[0],
              near(f32({2}, {1, 0.199148})));
  const NamedTensors zeros{{"x", f32({2}, {0, -0.0})}};
  EXPECT_THAT(run_op("digamma", zeros)[0], near(f32({2}, {NAN, NAN})));
  EXPECT_THAT(run_op("digamma", zeros, {}, ir::Semantics::kFrom31)[0], near(f32({2}, {-INFINITY, INFINITY})));
}

}  // namespace
}  // namespace pirogue::test
