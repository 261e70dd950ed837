#include "libexec/runtime/session.h"
#include "tests/support/text_programs.h"

namespace pirogue::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

size_t segments_of(const TestProgram& program) {
  std::vector<LodTensor> inputs;
  for (const ir::Value* input : needed_inputs(*program.model.program))
    inputs.push_back({*find_named(program.feeds, input->name)});
  return Session(program.model, {}).trace(inputs, Trace::Extent::kRun).segments.size();
}

// `body` makes %next from %i and %v, which starts as the input x.
std::string loop(const std::string& type, const std::string& body) {
  return fmt::format(R"(
    %x = data() : {0}
    %n = data() : int64[]
    %go = less_than(0, %n)
    %count, %last = while(%go, 0, %x)
      %i, %v = region() : int64[], {0}
        %j = add(%i, 1)
        {1}
        %more = less_than(%j, %n)
        cf.yield(%more, %j, %next)
    fetch(%last) {{name = "y"}})",
                     type, body);
}

constexpr const char* kBranches = R"(
  %x = data() : float32[?]
  %c = data() : bool[1]
  %y = if(%c)
    region()
      %both = builtin.combine(%x, %x)
      %long = concat(%both, 0)
      cf.yield(%long)
    region()
      %bad = gather(%x, [9], 0)
      cf.yield(%bad)
  fetch(%y) {name = "y"})";

TEST(If, RunsOnlyTheSideThatIsTaken) {
  EXPECT_THAT(run_text(kBranches, {{"x", counting({2})}, {"c", booleans({1}, {1})}}),
              ElementsAre(near(f32({4}, {0, 1, 0, 1}))));
  EXPECT_THAT(error_of([] { run_text(kBranches, {{"x", counting({2})}, {"c", booleans({1}, {0})}}); }),
              HasSubstr("pd_op.gather (line 11): index 9 is out of range for a size of 2"));
}

TEST(If, ALegacyCondComesBackAsOneIf) {
  const Model model = translated(text_model(kBranches), "pdmodel");
  EXPECT_EQ(std::ranges::count(model.file_ops, "conditional_block", &ir::Source::type), 2);
  EXPECT_EQ(model.program->ops_named(ir::kIfOp).size(), 1);
  EXPECT_THAT(model.program->ops_named("pd_op.select_input"), testing::IsEmpty());
}

TEST(If, WhatASideOverwritesStaysOverwritten) {
  const std::string ops = R"(
    %x = data() : float32[2]
    %c = data() : bool[]
    %y = exp(%x)
    if(%c)
      region()
        scale_(%y, 3.0)
        cf.yield()
      region()
        cf.yield()
    fetch(%y) {name = "y"})";
  for (const int64_t taken : {0, 1}) {
    EXPECT_THAT(run_text(ops, {{"x", f32({2}, {0, 0})}, {"c", booleans({}, {taken})}}),
                ElementsAre(near(f32({2}, {1.0 + 2 * taken, 1.0 + 2 * taken}))));
  }
}

TEST(While, ShapesMayGrow) {
  const std::string ops = loop("float32[?]", "%two = builtin.combine(%v, %x) %next = concat(%two, 0)");
  EXPECT_THAT(run_text(ops, {{"x", counting({2})}, {"n", i64({}, {2})}}),
              ElementsAre(near(f32({6}, {0, 1, 0, 1, 0, 1}))));
  EXPECT_THAT(run_text(ops, {{"x", counting({2})}, {"n", i64({}, {0})}}), ElementsAre(near(counting({2}))));
}

TEST(While, ACounterAsAnIndexIsNoReasonToCompileAgain) {
  const std::string ops = loop("float32[?, 2]", R"(
    %k = add(%j, 1)
    %row = slice(%v, %i, %j) {axes = [0], decrease_axis = [0]}
    %kept = slice(%v, %j, %k) {axes = [0]}
    %sum = add(%kept, %row)
    %next = set_value_with_tensor(%v, %sum, %j, %k, [1]) {axes = [0]})");
  const Tensor x = counting({4, 2});
  EXPECT_THAT(run_text(ops, {{"x", x}, {"n", i64({}, {3})}}),
              ElementsAre(near(f32({4, 2}, {0, 1, 2, 4, 6, 9, 12, 16}))));
  EXPECT_THAT(x, near(counting({4, 2}))) << "the feed was overwritten";
  EXPECT_EQ(segments_of(text_program(ops, {{"x", counting({600, 2})}, {"n", i64({}, {500})}})),
            segments_of(text_program(ops, {{"x", x}, {"n", i64({}, {1})}})));
  EXPECT_THAT(error_of([&] { run_text(ops, {{"x", x}, {"n", i64({}, {5})}}); }), HasSubstr("(line 1"));
}

TEST(While, WorkThatDoesNotChangeRunsOnceOrNotAtAll) {
  const std::string ops = loop("float32[?]", "%same = gather(%x, [2], 0) %next = add(%v, %same)");
  EXPECT_THAT(run_text(ops, {{"x", counting({3})}, {"n", i64({}, {4})}}), ElementsAre(near(f32({3}, {8, 9, 10}))));
  EXPECT_THAT(run_text(ops, {{"x", counting({2})}, {"n", i64({}, {0})}}), ElementsAre(near(counting({2}))));
  const std::string listing = text_program(ops, {{"x", counting({3})}, {"n", i64({}, {4})}}).dump("lower");
  EXPECT_THAT(listing.substr(listing.find("runs = 4")), testing::Not(HasSubstr("gather")));
}

TEST(While, ValuesMaySwap) {
  const std::string ops = R"(
    %go = less_than(0, 1)
    %count, %x, %y = while(%go, 0, 1.0, 2.0)
      %i, %a, %b = region()
        %j = add(%i, 1)
        %more = less_than(%j, 3)
        cf.yield(%more, %j, %b, %a)
    fetch(%x) {name = "x"}
    fetch(%y) {name = "y"})";
  EXPECT_THAT(run_text(ops), ElementsAre(near(f32({}, {2})), near(f32({}, {1}))));
}

TEST(TensorArrays, ALoopFillsOneThatStandsOutsideIt) {
  const std::string ops = "%array = create_array() : array<float32[2]>" +
                          loop("float32[2]", "%next = add(%v, %v) array_write_(%array, %next, %i)") + R"(
    %all = array_to_tensor(%array) {use_stack = true} : float32[?, 2]
    %length = array_length(%array)
    %second = array_read(%array, 1)
    fetch(%all) {name = "all"}
    fetch(%length) {name = "length"}
    fetch(%second) {name = "second"})";
  EXPECT_THAT(run_text(ops, {{"x", f32({2}, {1, 3})}, {"n", i64({}, {2})}}),
              ElementsAre(near(f32({2}, {4, 12})), near(f32({2, 2}, {2, 6, 4, 12})), near(i64({1}, {2})),
                          near(f32({2}, {4, 12}))));
  EXPECT_THAT(error_of([&] { run_text(ops, {{"x", f32({2}, {1, 3})}, {"n", i64({}, {1})}}); }),
              HasSubstr("a tensor array of 1 has no entry 1"));
}

TEST(Slices, BoundsFromAFeedMeanWhatConstantOnesDo) {
  for (const int64_t step : {1, 2, -1, -3}) {
    for (const auto& [start, end] : {std::pair{1, 4}, {-2, 9}, {4, 1}, {-9, -1}, {9, -9}}) {
      const ir::Attributes axes{{"axes", Ints{1}}, {"strides", Ints{step}}};
      ir::Attributes fixed = axes;
      fixed.insert(fixed.end(), {{"starts", Ints{start}}, {"ends", Ints{end}}});
      EXPECT_THAT(run_op("strided_slice",
                         {{"x", counting({2, 5})}, {"starts", i64({1}, {start})}, {"ends", i64({1}, {end})}}, axes)[0],
                  near(run_op("strided_slice", {{"x", counting({2, 5})}}, fixed)[0]));
    }
  }
}

TEST(State, AnUpdatedParameterCarriesOver) {
  TestProgram program = text_program(R"(
    %w = builtin.parameter() : float32[1]
    increment_(%w) {value = 2.0}
    fetch(%w) {name = "w"})");
  program.model.weights["w"] = {f32({1}, {1}), {}};
  Session session(program.model, {});
  for (const double expected : {3, 5, 7}) EXPECT_THAT(session.run({})[0].second, near(f32({1}, {expected})));
  EXPECT_THAT(program.model.weights["w"].tensor, near(f32({1}, {1})));
}

}  // namespace
}  // namespace pirogue::test
