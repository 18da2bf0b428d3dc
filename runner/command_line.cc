#include "runner/command_line.h"

#include <CLI/CLI.hpp>

#include "runner/commands/bench.h"
#include "runner/commands/convert.h"
#include "runner/commands/inspect.h"
#include "runner/commands/run.h"
#include "runner/commands/verify.h"
#include "runner/error.h"
#include "runner/text.h"
#include "weebill/model.h"

namespace weebill::runner {
namespace {

constexpr int kMostThreads = 256;
constexpr int kMostRuns = 100'000'000;

// An option that may be repeated, and takes one argument each time.
template <typename T>
CLI::Option* AddList(CLI::App& command, const char* name, const char* argument,
                     std::vector<T>& values, const char* help) {
  return command.add_option(name, values, help)
      ->type_name(argument)
      ->allow_extra_args(false);
}

void AddIsa(CLI::App& command, Flags& flags) {
  const std::string choices = Join(AllIsas(), IsaName);
  const auto set = [&flags, choices](const std::string& name) {
    flags.isa = ParseIsa(name);
    if (!flags.isa) {
      throw UsageError(
          Cat("--isa ", Quoted(name), " is unknown; choose from ", choices));
    }
  };
  command
      .add_option_function<std::string>("--isa", set,
                                        "Cap the instruction set: " + choices)
      ->type_name("NAME");
}

void AddLoadFlags(CLI::App& command, Flags& flags) {
  command.option_defaults()->group("Loading");
  AddIsa(command, flags);
  AddList(command, "--shape", "NAME=1x?", flags.shapes,
          "Pin an input's dimensions, or free them with ?");
  AddList(command, "--constant", "NAME=FILE", flags.constants,
          "Fix an input to a .npy file");
  AddList(command, "--output", "NAME", flags.outputs,
          "Choose the outputs; any tensor may be one");
  AddList(command, "--layout", "NAME=nchw|nhwc", flags.layouts,
          "Pass or receive an image in this layout");
  command.add_flag("--float-inputs", flags.float_inputs,
                   "Take float32 in place of quantized inputs");
  command.add_flag("--float-outputs", flags.float_outputs,
                   "Return float32 in place of quantized outputs");
  command
      .add_option("--cache-dir", flags.cache_folder,
                  "Keep the model here as a .wbm, for a quicker next load")
      ->type_name("DIR");
  command.add_flag("--fp16-arithmetic", flags.fp16_arithmetic,
                   "Let float products multiply in fp16, on Arm CPUs that can");
}

void AddExecutorFlags(CLI::App& command, Flags& flags) {
  command.option_defaults()->group("Running");
  command.add_option("--entry", flags.entry, "The entry point (signature)")
      ->type_name("NAME");
  command.add_option("--threads", flags.threads, "Threads (default 1)")
      ->check(CLI::Range(1, kMostThreads));
  command
      .add_option("--timeout", flags.timeout_seconds,
                  "Fail a run that takes longer")
      ->type_name("SECONDS");
  AddList(command, "--carry", "OUT=IN", flags.carries,
          "Feed an output to the next run's input");
  command.add_option("--growth-factor", flags.growth_factor,
                     "Grow the arena by at least this factor, 1 to 4");
  command.add_option("--shrink-threshold", flags.shrink_threshold,
                     "Shrink it when use is below this share, 0 (never) to 1");
  command.add_option("--shrink-after", flags.shrink_after,
                     "Shrink it after this many such runs in a row");
  command
      .add_flag("--realtime", flags.realtime,
                "Run with no lock, allocation or system call")
      ->excludes("--timeout");
}

void AddInputFlags(CLI::App& command, Flags& flags) {
  command.option_defaults()->group("Inputs");
  AddList(command, "--input", "[NAME=]FILE", flags.inputs,
          "A .npy file or a picture; by name, else in order")
      ->allow_extra_args();
  AddList(command, "--mean", "M[,M,M]", flags.mean,
          "Subtract this from pixels in 0..255")
      ->delimiter(',');
  AddList(command, "--std", "S[,S,S]", flags.deviation,
          "Then divide them by this")
      ->delimiter(',');
}

CLI::App& AddCommand(CLI::App& app, Flags& flags, const std::string& name,
                     void (*function)(const Flags&), const char* help,
                     const char* example) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.footer(Cat("Example:\n  weebill ", name, " ", example));
  command.callback([&flags, function] { flags.command = function; });
  command.add_option("MODEL", flags.model, "The model file")->required();
  command.add_flag("--json", flags.json, "Print the results as JSON");
  AddInputFlags(command, flags);
  AddLoadFlags(command, flags);
  AddExecutorFlags(command, flags);
  command.option_defaults()->group("Options");
  return command;
}

void AddCommands(CLI::App& app, Flags& flags) {
  CLI::App& run =
      AddCommand(app, flags, "run", Run, "Run a model on your inputs",
                 "model.tflite --input cat.jpg --labels labels.txt");
  run.add_option("--output-dir", flags.output_folder,
                 "Write output_0.npy, output_1.npy, ... here")
      ->type_name("DIR");
  run.add_option("--labels", flags.labels,
                 "Print the top five classes, named one a line in this file")
      ->type_name("FILE");
  run.add_flag("--stream", flags.stream,
               "Each .npy input and output has a leading axis of runs");

  CLI::App& bench =
      AddCommand(app, flags, "bench", Bench, "Measure latency and memory",
                 "model.tflite --threads 2 --runs 200 --json");
  bench
      .add_option("--runs", flags.runs,
                  Cat("Timed runs (default ", kDefaultBenchRuns, ")"))
      ->check(CLI::Range(1, kMostRuns));
  bench
      .add_option("--warmup", flags.warmup,
                  Cat("Untimed runs before them (default ", flags.warmup, ")"))
      ->check(CLI::Range(0, kMostRuns));

  AddCommand(app, flags, "inspect", Inspect,
             "Show a model's tensors, nodes and memory plan",
             "model.tflite --shape 'image=1x?x?x3'");

  CLI::App& convert =
      AddCommand(app, flags, "convert", ConvertModel,
                 "Write a model as a .wbm file, which loads quickest",
                 "model.tflite model.wbm");
  convert.add_option("OUT", flags.destination, "The file to write")->required();
  convert.add_flag("--fp16-weights", flags.float16,
                   "Store weights as float16, and report the outputs' drift");

  AddCommand(app, flags, "verify", Verify,
             "Check the tuned path against the reference path",
             "model.tflite --input cat.jpg")
      .add_option("--runs", flags.runs, "Runs in a row (default 1)")
      ->check(CLI::Range(1, kMostRuns));
}

// The flags of the command that was called, or else the commands.
std::string Choices(const CLI::App& app) {
  const std::vector<CLI::App*> called = app.get_subcommands();
  if (called.empty()) {
    const auto name = [](const CLI::App* each) { return each->get_name(); };
    return "the commands are " + Join(app.get_subcommands({}), name);
  }
  const auto name = [](const CLI::Option* each) { return each->get_name(); };
  return Cat(called[0]->get_name(), " takes ",
             Join(called[0]->get_options(), name));
}

}  // namespace

Flags ParseCommandLine(int argc, const char* const* argv) {
  Flags flags;
  bool list_isas = false;
  CLI::App app("Runs, measures and checks neural networks.", "weebill");
  app.set_version_flag("--version", Cat("weebill ", Version()));
  app.add_flag("--list-isas", list_isas,
               "List the instruction sets that this CPU runs");
  app.require_subcommand(0, 1);
  AddCommands(app, flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return {};
  } catch (const CLI::ExtrasError& error) {
    throw UsageError(Cat(error.what(), "\n", Choices(app)));
  } catch (const CLI::ParseError& error) {
    throw UsageError(Cat(error.what(), "; see --help"));
  }
  if (list_isas) {
    for (const Isa isa : AvailableIsas()) PrintLine(IsaName(isa));
  } else if (flags.command == nullptr) {
    throw UsageError(Cat("no command given; ", Choices(app), "; see --help"));
  }
  return flags;
}

}  // namespace weebill::runner
