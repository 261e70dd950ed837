// The command line's grammar. It is all in this file because CLI11 is slow to compile.
#include <CLI/CLI.hpp>
#include <iostream>

#include "apps/pirogue/commands.h"
#include "libexec/tools/stages.h"

namespace pirogue::app {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "pirogue " PIROGUE_VERSION);
    app_.require_subcommand(0, 1);
    add_translate();
    add_run();
    add_dump();
    add_inspect();
    add_diff();
    add_bench();
    add_ops();
  }

  int execute(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kSuccess : kBadInput;
    }
    if (command_ != nullptr) return command_(arguments_);
    std::cerr << app_.help();
    return kBadInput;
  }

 private:
  using Command = Status (*)(const Arguments&);

  CLI::App* add_command(const char* name, const char* purpose, const std::string& example, Command command) {
    return app_.add_subcommand(name, purpose)->footer("Example:\n  pirogue " + example)->callback([this, command] {
      command_ = command;
    });
  }

  static CLI::Option* add_list(CLI::App& command, const char* name, std::vector<std::string>& values, const char* form,
                               const char* help) {
    // Given a vector, CLI11 would swallow later words, and take [1,2] apart.
    return command.add_option(name)
        ->description(help)
        ->type_name(form)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->each([&values](const std::string& value) { values.push_back(value); });
  }

  static CLI::Option* add_path(CLI::App& command, const char* name, std::filesystem::path& path, const char* help) {
    return command.add_option_function<std::string>(
                      name, [&path](const std::string& text) { path = text; }, help)
        ->type_name("PATH")
        ->check([](const std::string& text) { return text.empty() ? "the path is empty" : ""; });
  }

  void add_json(CLI::App& command) { command.add_flag("--json", arguments_.json, "Print one JSON object"); }

  void add_model(CLI::App& command) {
    add_path(command, "MODEL", arguments_.model.path, "A .pdmodel, __model__, PIR JSON or .pir file, or its folder")
        ->required();
    add_path(command, "--params", arguments_.model.params, "The weights, if they are not beside the program");
    add_list(command, "--fetch", arguments_.model.fetch, "NAME",
             "An output, in place of the program's own; repeatable");
    add_list(command, "--shape", arguments_.shapes, "NAME=[SIZES]", "Fix an input's dynamic dimensions; repeatable");
    command.add_flag("--quiet", arguments_.job.quiet, "No summaries or notes");
  }

  CLI::Option* add_feeds(CLI::App& command) {
    command.add_option("--seed", arguments_.run.seed, "For random ops and generated feeds");
    return add_list(command, "--feed", arguments_.feeds, "FEED",
                    "NAME=FILE.npy, FILE.npz, NAME=[[1,2],[3,4]] or random; repeatable");
  }

  void add_tolerances(CLI::App& command, CLI::Option* comparison) {
    Tolerance& tolerance = arguments_.job.tolerance;
    command.add_option("--rtol", tolerance.relative, "Default: 1e-4")->check(CLI::NonNegativeNumber)->needs(comparison);
    command.add_option("--atol", tolerance.absolute, "Default: 1e-5")->check(CLI::NonNegativeNumber)->needs(comparison);
  }

  void add_execution(CLI::App& command) {
    constexpr int kMostThreads = 1024;
    add_feeds(command);
    CLI::Option* mesh = command.add_option("--mesh", arguments_.mesh, "Run on this many ranks")->type_name("N");
    add_list(command, "--shard", arguments_.run.shards, "NAME=S0|R",
             "Place a value, or a glob of inputs and parameters; repeatable")
        ->needs(mesh);
    command.add_option("--threads", arguments_.run.threads, "Default: the cores that this process may use")
        ->check(CLI::Range(1, kMostThreads));
    add_path(command, "--startup", arguments_.startup, "A program to run once first, for the parameters' values");
    command.add_flag_callback("--no-optimize", [this] { arguments_.run.optimize = false; }, "No fusion or rewriting");
    command.add_option("--device")->description("Where to run")->check(CLI::IsMember({"cpu"}));
    command.add_option("--precision")
        ->description("Arithmetic inside matmul and convolution")
        ->check(CLI::IsMember({"f32"}));
  }

  void add_translate() {
    CLI::App& command = *add_command("translate", "Write a program in another format, with its weights beside it",
                                     "translate inference.pdmodel -o new/inference.json", translate);
    add_model(command);
    add_path(command, "-o,--output", arguments_.job.output, "The .json, .pdmodel or .pir file to write")->required();
    command
        .add_option("--target", arguments_.target,
                    "Who must be able to run it; default: every 3.x for .json, 2.6 for .pdmodel")
        ->check(CLI::IsMember({"2.6", "3.0", "3.1", "3.2", "3.3", "pirogue"}));
    CLI::Option* verify = command.add_flag("--verify", arguments_.verify,
                                           "Run both on given or random feeds; write nothing if they differ");
    add_feeds(command)->needs(verify);
    add_tolerances(command, verify);
  }

  void add_run() {
    CLI::App& command = *add_command("run", "Run a program", "run new/ --feed x=page.npy -o out.npz", run);
    Job& job = arguments_.job;
    add_model(command);
    add_execution(command);
    add_path(command, "-o,--output", job.output, "Save the outputs in this .npz file; with --batches, in this folder");
    CLI::Option* batches = add_path(command, "--batches", job.batches, "One step for each .npz file in this folder");
    command.add_option("--repeat", job.repeat, "This many steps on one feed")
        ->check(CLI::Range(1, INT32_MAX))
        ->excludes(batches);
    CLI::Option* expect =
        add_path(command, "--expect", job.expect, "Compare the outputs with this .npz file; status 1 if they differ");
    add_tolerances(command, expect);
    add_path(command, "--report", job.report, "Write the collectives, and each rank's memory and arithmetic, as JSON");
  }

  void add_dump() {
    CLI::App& command =
        *add_command("dump", "Print a program after any pass", "dump new/ --shape 'x=[1,3,48,320]' --after fuse", dump);
    add_model(command);
    add_execution(command);
    std::vector<std::string> passes{"translate"};
    passes.insert(passes.end(), kCorePasses.begin(), kCorePasses.end());
    command.add_option("--after", arguments_.after, "The last pass to apply")->check(CLI::IsMember(passes));
    command.add_option("--format", arguments_.format, "Default: text")->check(CLI::IsMember({"text", "json", "dot"}));
    command.add_option_function<int64_t>(
        "--rank", [this](int64_t rank) { arguments_.rank = rank; }, "Whose program to show");
  }

  void add_inspect() {
    CLI::App& command = *add_command("inspect", "Describe a program, and list any ops that cannot be run",
                                     "inspect inference.pdmodel", inspect);
    add_model(command);
    add_json(command);
  }

  void add_ops() {
    CLI::App& command = *add_command("ops", "List the ops that are known", "ops", ops);
    add_json(command);
    command.add_flag("--markdown", arguments_.markdown, "Print a table with their operands and attributes")
        ->excludes("--json");
  }

  void add_diff() {
    CLI::App& command = *add_command("diff", "Compare two programs, or two tensor files; status 1 if they differ",
                                     "diff inference.pdmodel new/inference.json", diff);
    add_path(command, "A", arguments_.model.path, "A program or its folder, or a .npy or .npz file")->required();
    add_path(command, "B", arguments_.other, "Another, which counts as the reference")->required();
    command.add_flag("--structure-only", arguments_.diff.structure_only, "Leave the weights out");
    command
        .add_option_function<double>(
            "--rtol", [this](double value) { arguments_.diff.relative = value; },
            "Default: 1e-4 for tensor files, 0 for weights")
        ->check(CLI::NonNegativeNumber);
    command
        .add_option_function<double>(
            "--atol", [this](double value) { arguments_.diff.absolute = value; },
            "Default: 1e-5 for tensor files, 0 for weights")
        ->check(CLI::NonNegativeNumber);
    command.add_flag("--quiet", arguments_.job.quiet, "Say nothing if they are alike");
  }

  void add_bench() {
    CLI::App& command = *add_command("bench", "Time a program", "bench new/ --shape 'x=[1,3,48,320]' --profile", bench);
    add_model(command);
    add_execution(command);
    command.add_option("--seconds", arguments_.seconds, "How long to run; default: 2")->check(CLI::NonNegativeNumber);
    command.add_flag("--profile", arguments_.profile, "List the time of each op");
    add_json(command);
  }

  CLI::App app_{"Translates, shards and runs saved PaddlePaddle programs.", "pirogue"};
  Arguments arguments_;
  Command command_ = nullptr;
};

int fail(Status status, std::string_view message) {
  std::cerr << "pirogue: " << printable(message) << '\n';
  return status;
}

}  // namespace
}  // namespace pirogue::app

int main(int argc, char** argv) {
  using namespace pirogue::app;  // NOLINT(google-build-using-namespace)
  try {
    const int status = CommandLine().execute(argc, argv);
    // Taking the tables apart would be a twentieth of a short command's time.
    std::_Exit(std::cout.flush() ? status : fail(kRunFailed, "cannot write to standard output"));
  } catch (const pirogue::Error& error) {
    return fail(kBadInput, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(kBadInput, error.path1().string() + ": " + error.code().message());
  } catch (const std::bad_alloc&) {
    return fail(kRunFailed, "out of memory");
  } catch (const std::exception& error) {
    return fail(kRunFailed, error.what());
  }
}
