#include <cmath>
#include <nlohmann/json.hpp>

#include "libconvert/formats/tensor_files.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace pirogue::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Commands : public testing::Test {
 protected:
  Commands() { scratch.add("digits"); }

  void save(const std::string& name, const NamedTensors& tensors) const {
    OutputFiles files;
    write_npz(tensors, scratch / name, files);
    files.commit();
  }

  std::string succeeds(const std::string& arguments) const {
    const Outcome outcome = scratch.pirogue(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.out << outcome.err;
    return outcome.out;
  }

  // Checks the status and the message, and that no file has appeared or changed.
  void refuses(const std::string& arguments, const std::string& message, int status = 2) const {
    const auto before = scratch.snapshot();
    const Outcome outcome = scratch.pirogue(arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(status == 1 ? outcome.out : outcome.err, HasSubstr(message)) << arguments;
    EXPECT_TRUE(scratch.snapshot() == before) << arguments;
  }

  void edit(const std::string& name, const std::string& from, const std::string& to) const {
    std::string bytes = read_file(scratch / name);
    for (size_t at = 0; (at = bytes.find(from, at)) != std::string::npos; at += to.size())
      bytes.replace(at, from.size(), to);
    write_file(scratch / name, bytes);
  }

  Scratch scratch;
  const Tensor images = read_tensors(testdata("digits/x.npy"))[0].second;
};

TEST_F(Commands, RunPrintsTheAnswers) {
  EXPECT_THAT(succeeds("run digits --feed digits/x.npy --repeat 2"),
              HasSubstr("digit  int64[8]  [3, 1, 4, 1, 5, 9, 2, 6]"));
  EXPECT_EQ(succeeds("run digits --feed random --quiet"), "");
}

TEST_F(Commands, FeedsOfAnotherWidthAndInlineFeedsServe) {
  save("wide.npz", {{"x", images.converted(DType::kFloat64)}});
  succeeds("run digits --feed wide.npz --expect digits/expected.npz");
  scratch.add("encoder");
  EXPECT_THAT(succeeds("run encoder --feed 'x=[[1,2,3]]'"), HasSubstr("float32[1, 3, 8]"));
  refuses("run encoder --feed 'x=[[1,20]]' -o out.npz", "lookup_table_v2 (block 0, op 6): index 20 is out of range");
}

TEST_F(Commands, BatchesGiveAFileEachOrNone) {
  save("in/a.npz", {{"x", images}});
  save("in/b.npz", {{"x", noise({2, 1, 8, 6})}});
  succeeds("run digits --batches in -o out");
  EXPECT_THAT(read_tensors(scratch / "out/a.npz")[0].second, near(i64({8}, {3, 1, 4, 1, 5, 9, 2, 6})));
  succeeds("run digits --batches in --expect out");
  refuses("run digits --batches in -o in", "this command reads that file");
  save("in/c.npz", {{"x", noise({2, 1, 8, 7})}});
  refuses("run digits --batches in -o other/deep", "in/c.npz");
}

TEST_F(Commands, ExpectNamesTheWorstElement) {
  const std::string run = "run digits --feed digits/x.npy -o out.npz --expect want.npz";
  save("want.npz", {{"digit", i64({8}, {3, 1, 4, 2, 5, 0, 2, 6})}});
  refuses(run, "'digit': 2 of 8 elements differ; the worst, at [5], is 9 but should be 0", 1);
  save("want.npz", {{"digit", counting({8})}});
  refuses(run, "it is int64[8] but should be float32[8]", 1);
  save("want.npz", {{"label", counting({8})}});
  refuses(run, "'label': there is no such output", 1);
  save("want.npz", {{"confidence", f32({8}, std::vector<double>(8, NAN))}});
  refuses(run + " --atol 1", "8 of 8 elements differ", 1);
  write_file(scratch / "want.npz", std::string("PK\5\6") + std::string(18, '\0'));
  refuses(run, "nothing to compare", 1);
}

TEST_F(Commands, TheReportSharesTheArithmeticOut) {
  succeeds("run digits --feed digits/x.npy --report one.json");
  succeeds("run digits --feed digits/x.npy --report two.json --mesh 2 --shard x=S0");
  const json two = json::parse(read_file(scratch / "two.json"));
  const int64_t whole = json::parse(read_file(scratch / "one.json"))["ranks"][0]["flops"];
  EXPECT_EQ(two["collectives"].size(), 0);
  EXPECT_EQ(two["ranks"][0]["flops"], whole / 2);
  EXPECT_EQ(two["ranks"][1]["flops"], whole / 2);
}

TEST_F(Commands, BenchPrintsOneObject) {
  const json result = json::parse(succeeds("bench digits --seconds 0 --profile --json"));
  EXPECT_EQ(result["runs"], 5);
  EXPECT_TRUE(result["median_ms"].is_number());
  EXPECT_THAT(result["profile"].dump(), HasSubstr("conv2d (block 0, op 1)"));
}

TEST_F(Commands, FetchCutsAModelAndItsWeights) {
  succeeds("run digits --feed digits/x.npy --fetch relu_0.tmp_0 -o inner.npz");
  succeeds("translate digits --fetch relu_0.tmp_0 -o cut/model.json");
  succeeds("run cut --feed digits/x.npy --expect inner.npz");
  EXPECT_LT(fs::file_size(scratch / "cut/model.pdiparams"), fs::file_size(scratch / "digits/model.pdiparams") / 2);
  EXPECT_THAT(succeeds("run digits --fetch linear_0.b_0"), HasSubstr("linear_0.b_0  float32[10]"));
  refuses("run digits --feed random --fetch nothing", "there is no value named 'nothing'");
}

TEST_F(Commands, TranslatingBesideTheSourceNeverTouchesItsWeights) {
  const auto written = fs::last_write_time(scratch / "digits/model.pdiparams");
  succeeds("translate digits/model.pdmodel -o digits/model.json");
  succeeds("run digits/model.json --feed digits/x.npy --expect digits/expected.npz");
  refuses("translate digits --fetch relu_0.tmp_0 -o digits/model.json", "needs other weights");
  refuses("translate digits/model.json -o digits/model.json", "this command reads that file");

  fs::create_directory(scratch / "linked");
  fs::create_symlink(scratch / "digits/model.pdiparams", scratch / "linked/model.pdiparams");
  refuses("translate digits --fetch relu_0.tmp_0 -o linked/model.json", "needs other weights");
  std::string other = read_file(scratch / "digits/model.pdiparams");
  other[other.size() - 4] ^= 1;
  write_file(scratch / "other.pdiparams", other);
  refuses("translate digits --params other.pdiparams -o digits/model.json", "needs other weights");
  scratch.add("encoder");
  refuses("translate encoder -o digits/model.json", "belongs to digits/model.pdmodel");
  refuses("run digits --feed random -o digits/model.pdiparams", "this command reads that file");
  EXPECT_EQ(fs::last_write_time(scratch / "digits/model.pdiparams"), written);
}

TEST_F(Commands, NewWeightsNeverHideTheSourcesOwn) {
  fs::rename(scratch / "digits/model.pdiparams", scratch / "digits/__params__");
  refuses("translate digits --fetch relu_0.tmp_0 -o digits/model.json", "would be taken for the weights of");
  succeeds("translate digits -o digits/model.json");
  succeeds("run digits --feed digits/x.npy --expect digits/expected.npz");
}

TEST_F(Commands, AProgramWithoutWeightsTranslatesButDoesNotRun) {
  fs::remove(scratch / "digits/model.pdiparams");
  succeeds("translate digits -o new/model.json");
  EXPECT_FALSE(fs::exists(scratch / "new/model.pdiparams"));
  refuses("run new --feed random", "there is no weights file");
}

TEST_F(Commands, WrongFilesAreNamedForWhatTheyAre) {
  write_file(scratch / "pointer.pdmodel", "version https://git-lfs.github.com/spec/v1\n");
  write_file(scratch / "config.json", "{\"a\": 1}");
  scratch.add("encoder");
  for (const auto& [model, message] : std::vector<std::pair<std::string, std::string>>{
           {"missing.pdmodel", "cannot read missing.pdmodel"},
           {"pointer.pdmodel", "Git LFS pointer"},
           {"config.json", "not a Paddle program"},
           {"digits/model.pdiparams", "this is a weights file"},
           {"digits/x.npy", "this is a NumPy array"},
           {"digits --params digits/model.pdmodel", "not a weights file"},
           {"digits --params encoder/model.pdiparams", "another program"}}) {
    refuses("run " + model + " --feed random -o out.npz", message);
    refuses("translate " + model + " -o new/model.json", message);
  }
}

TEST_F(Commands, WrongFeedsAreRefusedInTheUsersNames) {
  write_file(scratch / "out.npz", "earlier results");
  save("name.npz", {{"image", images}});
  save("last.npz", {{"x", noise({1, 8, 6, 1})}});
  save("type.npz", {{"x", images.converted(DType::kUint8)}});
  save("huge.npz", {{"x", tensor(DType::kFloat64, {1, 1, 8, 6}, std::vector<double>(48, 1e300))}});
  write_file(scratch / "short.npy", read_file(scratch / "digits/x.npy").substr(0, 200));
  for (const auto& [feed, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "there is no feed for the input 'x'"},
           {"--feed name.npz", "no input named 'image'; it takes 'x'"},
           {"--feed last.npz", "channels-last"},
           {"--feed type.npz", "input 'x' expects float32, but type.npz holds uint8"},
           {"--feed huge.npz", "cannot hold the 1e+300"},
           {"--feed x=short.npy", "short.npy: the file is cut short"},
           {"--feed x=digits/x.txt", "not a .npy or .npz file"},
           {"--feed digits/x.npy --feed x=digits/x.npy", "fed by both"},
           {"--feed random --mesh 2 --shard y=S0", "is named 'y'"},
           {"--feed random --mesh 2 --shard x=S4", "no dimension 4"},
           {"--feed random --mesh 2x2", "one axis"}}) {
    refuses("run digits -o out.npz " + feed, message);
  }
}

TEST_F(Commands, EveryUnsupportedOpIsListedAtOnce) {
  edit("digits/model.pdmodel", "conv2d\"", "cone2d\"");
  edit("digits/model.pdmodel", "softmax\"", "softmix\"");
  for (const std::string command : {"run digits --feed random -o out.npz", "translate digits -o new/model.json"}) {
    refuses(command, "cone2d (2 times, first at block 0, op 1)");
    refuses(command, "softmix (block 0");
  }
  const Outcome inspected = scratch.pirogue("inspect digits --json");
  EXPECT_EQ(inspected.status, 2);
  EXPECT_EQ(json::parse(inspected.out)["unsupported"].size(), 3);
  succeeds("run digits --fetch x --feed random");
}

TEST_F(Commands, JsonAsEditorsSaveItRunsAlike) {
  scratch.add("segmenter-v2");
  json program = json::parse(read_file(scratch / "segmenter-v2/model.json"));
  program["base_code"]["version"] = 3;
  write_file(scratch / "segmenter-v2/model.json", "\xef\xbb\xbf" + program.dump(2));
  edit("segmenter-v2/model.json", "\n", "\r\n");
  write_file(scratch / "segmenter-v2/labels.json", "{\"0\": \"text\"}");
  fs::rename(scratch / "segmenter-v2", scratch / "我的 model");
  succeeds("run '我的 model' --feed '我的 model/x.npy' --expect '我的 model/expected.npz'");
  edit("我的 model/model.json", "\"version\": 3", "\"version\": 5");
  refuses("inspect '我的 model'", "version is 5");
}

TEST_F(Commands, EveryFormatHoldsTheSameModel) {
  succeeds("translate digits -o a/model.json --verify --shape 'x=[-1,1,8,6]'");
  succeeds("translate a -o b/model.pir");
  succeeds("translate b -o c/model.pdmodel --verify --feed digits/x.npy");
  for (const std::string folder : {"a", "b", "c"}) {
    EXPECT_EQ(succeeds("diff digits " + folder), "no differences\n");
    succeeds("run " + folder + " --feed digits/x.npy --expect digits/expected.npz");
  }
  EXPECT_EQ(succeeds("dump b"), read_file(scratch / "b/model.pir"));
  refuses("translate digits -o d/model.json --target 2.6", "--target 2.6 reads a .pdmodel file");
}

TEST_F(Commands, DiffShowsTheFirstRealDifference) {
  succeeds("translate digits -o new/model.pir");
  edit("new/model.pir", "pd_op.relu", "pd_op.tanh");
  refuses("diff digits new", "= pd_op.relu(%", 1);
  refuses("diff digits new", "// pd_op.tanh (line ", 1);
  edit("new/model.pir", "pd_op.tanh", "pd_op.relu");
  std::string weights = read_file(scratch / "new/model.pdiparams");
  weights[weights.size() - 4] ^= 1;
  write_file(scratch / "new/model.pdiparams", weights);
  refuses("diff digits new", "'linear_0.w_0': 1 of 2880 elements differ", 1);
  succeeds("diff digits new --structure-only");
  succeeds("diff digits new --rtol 1e-6");
}

TEST_F(Commands, ALargeFileIsCopiedWhole) {
  std::string bytes((34 << 20) + 5, 'a');
  for (size_t place = 0; place < bytes.size(); place += 4093) bytes[place] = static_cast<char>(place >> 12);
  write_file(scratch / "from", bytes);
  OutputFiles files;
  files.copy(scratch / "from", scratch / "to");
  files.commit();
  EXPECT_TRUE(read_file(scratch / "to") == bytes);
}

TEST_F(Commands, DiffComparesTensorFiles) {
  save("a.npz", {{"x", f32({2}, {1, 2})}, {"y", i64({}, {1})}});
  save("b.npz", {{"x", f32({2}, {1, 2.1})}, {"y", i64({}, {1})}});
  save("c.npz", {{"x", f32({2}, {1, 2})}});
  refuses("diff a.npz b.npz", "the worst, at [1], is 2 but should be 2.1", 1);
  succeeds("diff a.npz b.npz --atol 0.2");
  refuses("diff a.npz c.npz", "'y': it is only in a.npz", 1);
  refuses("diff digits a.npz", "a.npz holds tensors and digits does not");
}

TEST_F(Commands, AStartupProgramGivesTheWeights) {
  write_file(scratch / "startup.pir", R"(pirogue ir 1
    %w = full() {shape = [2], value = 3.0}
    builtin.set_parameter(%w) {parameter_name = "w"})");
  write_file(scratch / "main.pir", R"(pirogue ir 1
    %w = builtin.parameter() : float32[2]
    increment_(%w)
    fetch(%w) {name = "y"})");
  succeeds("translate startup.pir -o legacy/startup.pdmodel");
  for (const std::string startup : {"startup.pir", "legacy/startup.pdmodel"})
    EXPECT_THAT(succeeds("run main.pir --repeat 2 --startup " + startup), HasSubstr("[5, 5]"));
  refuses("run main.pir", "there is no weights file");
  refuses("run main.pir --startup digits/model.pdmodel", "so it is not a startup program");
}

TEST_F(Commands, SequenceOffsetsComeInAndGoOut) {
  write_file(scratch / "model.pir", R"(pirogue ir 1
    %x = data() : float32[?] lod 1
    %y = relu(%x)
    fetch(%y) {name = "y"})");
  const std::string run = "run model.pir --feed 'x=[1,-2,3]' ";
  EXPECT_THAT(succeeds(run + "--feed 'x.lod0=[0,1,3]'"), HasSubstr("y.lod0  int64[3]  [0, 1, 3]"));
  refuses(run + "--feed 'x.lod0=[1,2]'", "they look like lengths");
  refuses(run + "--feed 'x.lod0=[0,1,4]'", "must rise from 0 to 3, the number of rows");
  refuses(run + "--feed 'x.lod1=[0,3]'", "'x.lod1' is fed, but not 'x.lod0'");
}

}  // namespace
}  // namespace pirogue::test
