#include <cmath>
#include <csignal>

#include "libconvert/formats/npy.h"
#include "libconvert/formats/pir_json.h"
#include "libconvert/formats/tensor_files.h"
#include "libconvert/formats/tensor_text.h"
#include "libconvert/ir/normalize.h"
#include "libconvert/lower/type_inference.h"
#include "libconvert/ops/registry.h"
#include "tests/support/files.h"
#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::HasSubstr;

TEST(TensorFiles, EveryWayThatNumPySavesReadsAlike) {
  for (const char* name : {"plain.npy", "fortran.npy", "big-endian.npy", "version-2.npy", "version-3.npy", "stored.npz",
                           "compressed.npz"}) {
    EXPECT_THAT(read_tensors(testdata("arrays") / name).at(0).second, near(counting({2, 3, 4}), 0)) << name;
  }
}

TEST(TensorFiles, TheHeaderIsNumPysOwn) {
  const Tensor array = counting({2, 3, 4});
  EXPECT_EQ(npy_header(array.type()) + std::string(array.bytes()), read_file(testdata("arrays/plain.npy")));
}

TEST(TensorFiles, AnyNameAndShapeSurviveAnArchive) {
  const Scratch scratch;
  const NamedTensors saved{{"a/b.tmp_0", i64({}, {-7})}, {"空", f32({0, 3}, {})}, {"mask", booleans({2}, {1, 0})}};
  OutputFiles files;
  write_npz(saved, scratch / "out.npz", files);
  files.commit();
  const NamedTensors loaded = read_tensors(scratch / "out.npz");
  ASSERT_EQ(loaded.size(), saved.size());
  for (size_t i = 0; i < saved.size(); ++i)
    EXPECT_THAT(loaded[i], testing::Pair(saved[i].first, near(saved[i].second, 0)));
}

TEST(TensorFiles, AFlippedBitInAnArchiveIsNoticed) {
  const Scratch scratch;
  std::string bytes = read_file(testdata("arrays/stored.npz"));
  bytes[bytes.find("NUMPY") + 150] ^= 1;
  write_file(scratch / "x.npz", bytes);
  EXPECT_THAT(error_of([&] { read_tensors(scratch / "x.npz"); }), HasSubstr("entry 'x': it is damaged"));
}

TEST(TensorText, TakesTheDTypeAskedForAndNeverChangesAnInteger) {
  EXPECT_THAT(parse_tensor_text("[[1, 2.5]]", DType::kFloat32), near(f32({1, 2}, {1, 2.5})));
  EXPECT_THAT(parse_tensor_text("9007199254740993", DType::kInt64), near(i64({}, {9007199254740993})));
  EXPECT_THAT(error_of([] { parse_tensor_text("[1.5]", DType::kInt64); }), HasSubstr("1.5 is not"));
  EXPECT_THAT(error_of([] { parse_tensor_text("[300]", DType::kUint8); }), HasSubstr("fit uint8"));
  EXPECT_THAT(error_of([] { parse_tensor_text("[[1], [2, 3]]", DType::kInt64); }), HasSubstr("differ in length"));
}

TEST(Files, EveryPrefixIsRefusedOrIsWhole) {
  const Scratch scratch;
  scratch.add("segmenter");
  scratch.add("segmenter-v4");
  for (const std::string name : {"segmenter/model.pdmodel", "segmenter/model.pdiparams", "segmenter-v4/model.json"}) {
    const std::string whole = read_file(scratch / name);
    // A .pdmodel ends with optional notes on versions.
    const size_t needed = name.ends_with(".pdmodel") ? whole.rfind("fetch") : whole.size();
    for (size_t size = 0; size < needed; size += size < 40 ? 1 : 97) {
      write_file(scratch / name, whole.substr(0, size));
      EXPECT_THAT(error_of([&] { load_model({(scratch / name).parent_path()}); }), HasSubstr(name)) << size;
    }
    write_file(scratch / name, whole);
  }
}

TEST(OutputFiles, AnInterruptionLeavesNothingBehind) {
  const Scratch scratch;
  const auto interrupted = [&] {
    std::signal(SIGTERM, SIG_DFL);
    OutputFiles files;
    files.write(scratch / "new/first", "bytes");
    std::raise(SIGTERM);
    EXPECT_THROW(files.commit(), std::runtime_error);
  };
  EXPECT_EXIT(interrupted(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_THAT(scratch.snapshot(), testing::IsEmpty());
}

TEST(PirJson, LaterReadersSeeWhatAnOpOverwrote) {
  TestProgram program;
  ir::Value* x = program.input(f32({2}, {-1, 2}));
  program.op("relu", {x});
  ir::Op& in_place = *program.model.program->body.ops.back();
  in_place.name += '_';
  in_place.signature = nullptr;
  program.output(x);
  ir::normalize(*program.model.program);
  EXPECT_THAT(program.run({})[0], near(f32({2}, {0, 2})));
}

TEST(PirJson, AStrayCommaIsNotTakenForAShortFile) {
  ir::Program program;
  EXPECT_EQ(error_of([&] { read_pir_json(R"({"a": 1,})", program); }), "the JSON is malformed at byte 9");
  EXPECT_EQ(error_of([&] { read_pir_json(R"({"a": 1,)", program); }), "the JSON is cut short");
}

TEST(PirJson, KeepsNamesMeaningAndNumbersThatJsonLacks) {
  TestProgram source;
  source.model.program->semantics = ir::Semantics::kFrom31;
  const ir::Attribute::List values{double{NAN}, double{-INFINITY}, 0.1};
  ir::Value* value =
      source.op("assign_value", {}, {{"shape", Ints{3}}, {"dtype", DType::kFloat64}, {"values", values}});
  value->name = "quote\" and \n";
  infer_types(*source.model.program);
  const std::string text = write_pir_json(*source.model.program);
  EXPECT_THAT(text, HasSubstr(R"("VD":"NAN")"));

  ir::Program copy;
  EXPECT_EQ(read_pir_json(text, copy), 1);
  EXPECT_EQ(copy.semantics, ir::Semantics::kFrom31);
  EXPECT_EQ(copy.body.ops[0]->results[0]->name, value->name);
  EXPECT_EQ(name_of(copy.body.ops[0]->attribute("values")), "[nan, -inf, 0.1]");
}

TEST(PirJson, ScalarsHaveTheWidthsThatPaddlesPassesRead) {
  TestProgram source;
  ir::Value* two = source.op("full", {}, {{"shape", Ints{1}}, {"value", 2}});
  source.op("scale", {two, two}, {{"bias", 0.5}});
  infer_types(*source.model.program);
  const std::string text = write_pir_json(*source.model.program);
  EXPECT_THAT(text, HasSubstr(R"({"#":"0.a_f64","D":2.0},"N":"value")"));
  EXPECT_THAT(text, HasSubstr(R"({"#":"0.a_f32","D":0.5},"N":"bias")"));
}

TEST(OpTable, EveryRowHasACompositeOrIsInterpreted) {
  std::vector<std::string_view> interpreted;
  for (const Signature& row : all_signatures()) {
    if (core::find_composite(row) == nullptr) interpreted.push_back(row.short_name());
  }
  EXPECT_THAT(interpreted, testing::UnorderedElementsAre("fetch", "builtin.set_parameter", "if", "while", "cf.yield",
                                                         "select_input", "assert", "legacy.unset", "create_array",
                                                         "array_length", "array_read", "array_write_", "array_pop",
                                                         "assign_array", "slice_array", "slice_array_dense"));
}

}  // namespace
}  // namespace pirogue::test
