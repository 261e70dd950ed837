#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/files.h"

namespace pirogue::test {
namespace {

// What a command prints, having checked that it succeeds and prints the same a second time.
std::string printed(const Scratch& scratch, const std::string& arguments) {
  const Outcome first = scratch.pirogue(arguments);
  EXPECT_EQ(first.status, 0) << arguments << '\n' << first.out << first.err;
  EXPECT_EQ(scratch.pirogue(arguments).out, first.out);
  return first.out;
}

class Golden : public testing::TestWithParam<std::string> {
 protected:
  Golden() { fs::copy(testdata(GetParam()), scratch / "model"); }

  Scratch scratch;
};

INSTANTIATE_TEST_SUITE_P(Models, Golden,
                         testing::Values("digits", "segmenter", "segmenter-v1", "segmenter-v2", "segmenter-v4",
                                         "encoder", "encoder-v4"));

TEST_P(Golden, OutputsArePaddlesHoweverTheModelIsRun) {
  printed(scratch, "translate model -o new/model.json");
  for (const std::string how :
       {"model", "model --no-optimize", "model --mesh 2 --shard x=S0", "model --mesh 5 --shard '*=S-1'", "new"}) {
    printed(scratch, "run " + how + " --feed x=model/x.npy --expect model/expected.npz");
  }
}

// Processors differ in their last bits, so the golden is compared within a tolerance, and two runs byte for byte.
TEST_P(Golden, Outputs) {
  printed(scratch, "run model --feed x=model/x.npy -o first.npz --threads 1");
  printed(scratch, "run model --feed x=model/x.npy -o second.npz --threads 3");
  EXPECT_EQ(read_file(scratch / "first.npz"), read_file(scratch / "second.npz"));
  const fs::path golden = testdata("golden/" + GetParam() + ".npz");
  if (refreshing_goldens()) write_file(golden, read_file(scratch / "first.npz"));
  printed(scratch, "run model --feed x=model/x.npy --rtol 1e-5 --atol 2e-6 --expect '" + golden.string() + "'");
}

TEST_P(Golden, TranslatingTwiceChangesNothing) {
  printed(scratch, "translate model -o once/model.json");
  printed(scratch, "translate once -o twice/model.json");
  EXPECT_EQ(read_file(scratch / "twice/model.json"), read_file(scratch / "once/model.json"));
  EXPECT_EQ(read_file(scratch / "twice/model.pdiparams"), read_file(scratch / "model/model.pdiparams"));
}

TEST(GoldenText, Translations) {
  const Scratch scratch;
  for (const std::string name : {"digits", "encoder", "segmenter", "segmenter-v4"}) {
    scratch.add(name);
    printed(scratch, "translate " + name + " -o new.json");
    expect_golden(name + ".json", read_file(scratch / "new.json"));
  }
}

TEST(GoldenText, TheOpTableOfTheDocs) { expect_golden("../../docs/ops.md", printed(Scratch(), "ops --markdown")); }

TEST(GoldenText, Dumps) {
  const Scratch scratch;
  for (const std::string name : {"digits", "encoder", "segmenter"}) {
    scratch.add(name);
    expect_golden(name + ".txt", printed(scratch, "dump " + name));
    expect_golden(name + ".memory.txt",
                  printed(scratch, fmt::format("dump {0} --after memory --feed {0}/x.npy", name)));
  }
  const std::string sharded = "dump digits --shape 'x=[3,1,8,6]' --mesh 2 --shard 'linear*.w_0=S0'";
  expect_golden("digits.propagate.txt", printed(scratch, sharded));
  expect_golden("digits.rank1.txt", printed(scratch, sharded + " --rank 1"));
  expect_golden("digits.dot", printed(scratch, "dump digits --format dot"));
  expect_golden("digits.inspect.txt", printed(scratch, "inspect digits"));
  expect_golden("digits.inspect.json", printed(scratch, "inspect digits --json"));
}

}  // namespace
}  // namespace pirogue::test
