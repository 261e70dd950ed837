#include <cmath>

#include "libconvert/formats/pir_text.h"
#include "libconvert/ir/canonical.h"
#include "libconvert/legacy/legacy_program.h"
#include "libconvert/ops/random_ops.h"
#include "tests/support/text_programs.h"

namespace pirogue::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string refusal(const std::string& ops) {
  return error_of([&] { text_model(ops); });
}

std::string written(Model model, Format format, std::string_view target = "") {
  return write_program(model, format, target_for(format, target));
}

std::vector<std::string> steps_of(const Model& model) {
  std::vector<std::string> steps;
  for (const ir::CanonicalLine& line : ir::canonical_lines(*model.program, core::draws_random_numbers))
    steps.push_back(line.text);
  return steps;
}

TEST(TextForm, ReadsBackAsItWasWritten) {
  const std::string text = R"(pirogue ir 1, semantics 3.1
%1 = pd_op.data() {name = "a \"b\"\x0a"} : float64[?, 3] lod 1
%7 = pd_op.full() {shape = [], value = 0.1, dtype = "float64"} : float64[] "tenth"
%8 = pd_op.full() {shape = [1], value = 9007199254740993, dtype = "int64"} : int64[1]
%9 = pd_op.scale(%1, %7) {bias = 1e-05f} : float64[?, 3]
%10 = pd_op.hardtanh(%9) {t_min = -inf, t_max = 2.0} : float64[?, 3]
%11 = pd_op.fetch(%10) {name = "y"} : float64[?, 3]
)";
  EXPECT_EQ(write_pir_text(*read_model("test.pir", text).program), text);
  std::string from_windows = "\xef\xbb\xbf// saved by an editor\r\n";
  for (const char c : text) from_windows += c == '\n' ? "  // note\r\n" : std::string(1, c);
  EXPECT_EQ(write_pir_text(*read_model("test.pir", from_windows).program), text);
  std::erase(from_windows, '\n');
  EXPECT_EQ(write_pir_text(*read_model("test.pir", from_windows).program), text);
}

TEST(TextForm, ErrorsGiveLineAndColumn) {
  EXPECT_THAT(refusal("%y = relu(%x)"), HasSubstr("line 2, column 11: no op before this"));
  EXPECT_THAT(refusal("%x = data() : float[3]"), HasSubstr("line 2, column 15: expected a type"));
  EXPECT_THAT(refusal("%y = softmax(1.0) {axes = 0}"), HasSubstr("column 20: pd_op.softmax has no attribute 'axes'"));
  EXPECT_THAT(refusal("%y = relu(1.0)\n%y = relu(2.0)"), HasSubstr("line 3, column 1: %y is defined a second time"));
  EXPECT_THAT(refusal("if(true) region()"), HasSubstr("expected cf.yield to end the region"));
  EXPECT_THAT(refusal("%y = if(true) region() cf.yield(1) region() cf.yield()"),
              HasSubstr("pd_op.if (line 2): it has 0 yielded values in place of 1"));
}

TEST(LegacyExport, ConstantsFoldBackIntoAttributes) {
  const legacy::Program program = legacy::parse(written(text_model(R"(
    %x = data() : float32[?, 6]
    %cube = reshape(%x, [0, 2, -1])
    %y = sum(%cube, [])
    fetch(%y) {name = "total"})"),
                                                        Format::kLegacy));
  std::vector<std::string> types;
  for (const legacy::Op& op : program.blocks.at(0).ops) types.push_back(op.source.type);
  ASSERT_THAT(types, ElementsAre("feed", "reshape2", "reduce_sum", "fetch"));
  const std::vector<legacy::Op>& ops = program.blocks[0].ops;
  EXPECT_EQ(find_named(ops[1].attributes, "shape")->ints(), (Ints{0, 2, -1}));
  EXPECT_TRUE(find_named(ops[2].attributes, "reduce_all")->flag());
  EXPECT_EQ(find_named(ops[2].attributes, "in_dtype")->integer(), -1) << "every declared attribute is needed";
  EXPECT_THAT(*find_named(ops[2].outputs, "Out"), ElementsAre("total"));
  EXPECT_EQ(name_of(std::ranges::find(program.blocks[0].variables, "x", &legacy::Variable::name)->type),
            "float32[?, 6]");
}

TEST(LegacyExport, NoConstantIsRounded) {
  const std::vector<Tensor> outputs = run_text(R"(
    %x = data() : int64[1]
    %large = full() {shape = [1], value = 9007199254740993, dtype = "int64"}
    %filled = full_like(%x, 16777217)
    %sum = add(%large, %filled)
    fetch(%sum) {name = "y"})",
                                               {{"x", i64({1}, {0})}});
  EXPECT_THAT(outputs, ElementsAre(near(i64({1}, {9007199271518210}))));
}

TEST(Targets, EveryReleaseGetsTheMeaningThatTheProgramWasSavedWith) {
  const std::string ops = R"(
    %x = data() : float32[?]
    %rounded = round(%x)
    %zero = equal(%x, 0.0)
    fetch(%rounded) {name = "rounded"}
    fetch(%zero) {name = "zero"})";
  const NamedTensors feeds{{"x", f32({7}, {0.5, 2.5, -3.5, 0.49999997, 8388609, 1e-9, INFINITY})}};
  EXPECT_THAT(run_text(ops, feeds, "3.0"), ElementsAre(near(f32({7}, {1, 3, -4, 0, 8388609, 0, INFINITY}), 0),
                                                       near(booleans({7}, {0, 0, 0, 0, 0, 1, 0}))));
  EXPECT_THAT(run_text(ops, feeds, "3.1"), ElementsAre(near(f32({7}, {0, 2, -4, 0, 8388609, 0, INFINITY}), 0),
                                                       near(booleans({7}, {0, 0, 0, 0, 0, 0, 0}))));
  EXPECT_THAT(written(text_model(ops), Format::kJson, "3.0"), HasSubstr("1.round"));
}

TEST(Targets, EachReleaseGetsItsOwnVersion) {
  const std::string ops =
      R"(%x = data() : float64[?] %y = leaky_relu(%x) {negative_slope = 0.1} fetch(%y) {name = "y"})";
  EXPECT_THAT(written(text_model(ops, "3.1"), Format::kJson, "3.3"),
              AllOf(HasSubstr(R"("version":4)"), HasSubstr(R"({"#":"0.a_f64","D":0.1},"N":"negative_slope")")));
  EXPECT_THAT(error_of([&] { written(text_model(ops, "3.1"), Format::kJson); }),
              AllOf(HasSubstr("would round 'negative_slope'"), HasSubstr("--target 3.3")));
}

TEST(Targets, ARefusalNamesAllTheOpsAtFault) {
  const std::string ops = R"(
    %x = data() : float32[4]
    %product = cumprod(%x) {dim = 0, reverse = true}
    %sorted, %order = argsort(%product) {stable = true}
    fetch(%order) {name = "y"})";
  EXPECT_THAT(error_of([&] { written(text_model(ops), Format::kLegacy); }),
              AllOf(HasSubstr("pd_op.cumprod (line 4): Paddle 2.6 has no place for 'reverse' = true"),
                    HasSubstr("pd_op.argsort (line 5)"), HasSubstr("--target 3.0")));
  EXPECT_EQ(steps_of(translated(text_model(ops), "pdmodel", "pirogue")), steps_of(text_model(ops)));
}

TEST(Targets, BackwardSlicesKeepTheirElements) {
  for (const auto& [end, expected] :
       {std::pair{"-9", f32({4}, {3, 2, 1, 0})}, {"-1", f32({0}, {})}, {"-3", f32({2}, {3, 2})}}) {
    const std::string ops = fmt::format(
        R"(%x = data() : float32[?] %y = strided_slice(%x, [-1], [{}], [-1]) {{axes = [0]}} fetch(%y) {{name = "y"}})",
        end);
    EXPECT_THAT(run_text(ops, {{"x", counting({4})}}), ElementsAre(near(expected)));
  }
  for (const auto& [end, expected] : {std::pair{-1, f32({4}, {3, 2, 1, 0})}, {-9, f32({3}, {3, 2, 1})}}) {
    const ir::Attributes bounds{{"axes", Ints{0}}, {"starts", Ints{-1}}, {"ends", Ints{end}}, {"strides", Ints{-1}}};
    EXPECT_THAT(run_legacy_op("strided_slice", {{"Input", counting({4})}}, bounds)[0], near(expected));
    EXPECT_THAT(run_legacy_op("strided_slice", {{"Input", counting({4})}, {"EndsTensor", i64({1}, {end})}}, bounds)[0],
                near(expected));
  }
}

TEST(LegacyExport, FeedOpsStandInTheOrderThatPaddleGivesThem) {
  const legacy::Program program = legacy::parse(written(
      text_model(R"(%a = data() : float32[1] %b = data() : float32[1] %y = subtract(%a, %b) fetch(%y) {name = "y"})"),
      Format::kLegacy));
  EXPECT_THAT(*find_named(program.blocks[0].ops[0].outputs, "Out"), ElementsAre("b"));
  EXPECT_EQ(find_named(program.blocks[0].ops[0].attributes, "col")->integer(), 1);
}

TEST(CanonicalLines, TellApartWhatComputesSomethingElse) {
  const auto sum_of = [](const std::string& a, const std::string& b) {
    return steps_of(text_model(fmt::format(R"(%a = {} %b = {} %y = add(%a, %b) fetch(%y) {{name = "y"}})", a, b)));
  };
  EXPECT_NE(sum_of("abs(1073741824)", "abs(1)"), sum_of("abs(1073741800)", "abs(1)"));
  EXPECT_NE(sum_of("uniform([2], 0.0, 1.0)", "uniform([2], 0.0, 1.0)"), sum_of("uniform([2], 0.0, 1.0)", "assign(%a)"));
  EXPECT_EQ(sum_of("exp(1.0)", "exp(1.0)"), sum_of("exp(1.0)", "assign(%a)"));
}

}  // namespace
}  // namespace pirogue::test
