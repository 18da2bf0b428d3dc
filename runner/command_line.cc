#include "runner/command_line.h"

#include <CLI/CLI.hpp>
#include <functional>

#include "runner/bench/benchmark_model.h"
#include "runner/commands/bench.h"
#include "runner/commands/compare.h"
#include "runner/commands/convert.h"
#include "runner/commands/inspect.h"
#include "runner/commands/run.h"
#include "runner/commands/verify.h"
#include "runner/error.h"
#include "runner/names.h"
#include "runner/text.h"
#include "weebill/model.h"

namespace weebill::runner {
namespace {

// An option that may be repeated, and takes one argument each time.
template <typename T>
CLI::Option* AddList(CLI::App& command, const char* name, const char* argument,
                     std::vector<T>& values, const char* help) {
  return command.add_option(name, values, help)
      ->type_name(argument)
      ->allow_extra_args(false);
}

using Setter = std::function<void(const std::string&)>;

CLI::Option* AddParsed(CLI::App& command, const char* name,
                       const char* argument, const Setter& set,
                       const std::string& help) {
  return command.add_option_function<std::string>(name, set, help)
      ->type_name(argument);
}

CLI::Option* AddNumber(CLI::App& command, const char* name,
                       const char* argument, std::optional<double>& value,
                       double least, double most, const std::string& help) {
  const auto set = [=, &value](const std::string& text) {
    value = NumberIn(name, text, least, most);
  };
  return AddParsed(command, name, argument, set, help);
}

template <typename Value>
CLI::Option* AddInteger(CLI::App& command, const char* name, Value& value,
                        int least, int most, const std::string& help) {
  const auto set = [=, &value](const std::string& text) {
    value = IntegerIn(name, text, least, most);
  };
  return AddParsed(command, name, "N", set, help);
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
  AddParsed(command, "--isa", "NAME", set,
            "Cap the instruction set: " + choices);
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
      .add_option("--cache-dir", flags.cache_dir,
                  "Keep the model here as a .wbm, for a quicker next load")
      ->type_name("DIR");
  command.add_flag("--fp16-arithmetic", flags.fp16_arithmetic,
                   "Let float products multiply in fp16, on Arm CPUs that can");
}

void AddExecutorFlags(CLI::App& command, Flags& flags) {
  command.option_defaults()->group("Running");
  command
      .add_option("--entry-point", flags.entry_point,
                  "The entry point (signature)")
      ->type_name("NAME");
  if (command.get_name() == "bench") {
    const auto set = [&flags](const std::string& list) {
      for (const std::string& count : Split(list, ',')) {
        flags.bench.thread_sweep.push_back(
            IntegerIn("--threads", count, 1, kMostThreads));
      }
    };
    AddParsed(command, "--threads", "N[,N...]", set,
              "Threads (default 1); a list is a sweep");
  } else {
    AddInteger(command, "--threads", flags.threads, 1, kMostThreads,
               "Threads (default 1)");
  }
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
  AddList(command, "--value", "NAME=V[,V...]", flags.values,
          "Fill an input with one number, or with one for each element");
  AddList(command, "--range", "NAME=LOW,HIGH", flags.ranges,
          "Fill an input with seeded random numbers in this range");
  AddList(command, "--mean", "M[,M,M]", flags.mean,
          "Subtract this from pixels in 0..255")
      ->delimiter(',');
  AddList(command, "--deviation,--std", "D[,D,D]", flags.deviation,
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

void AddTimingFlags(CLI::App& command, Flags& flags) {
  command.option_defaults()->group("Timing");
  AddNumber(command, "--max-secs", "SECONDS", flags.max_seconds, 0,
            kMostSeconds, "Stop early after this long");
  AddParsed(
      command, "--cpus", "LIST",
      [&flags](const std::string& list) { flags.cpus = list; },
      "Run only on these CPUs, such as 0,4-7");
}

void AddBenchFlags(CLI::App& command, Flags& flags) {
  BenchFlags& bench = flags.bench;
  AddTimingFlags(command, flags);
  AddInteger(command, "--runs", flags.runs, 1, kMostRuns,
             Cat("Timed runs (default ", kDefaultBenchRuns, ")"));
  AddInteger(
      command, "--warmup", bench.warmup, 0, kMostRuns,
      Cat("Untimed runs before them (default ", kDefaultWarmupRuns, ")"));
  AddNumber(command, "--min-secs", "SECONDS", bench.min_seconds, 0,
            kMostSeconds, "Go on for at least this long");
  AddNumber(command, "--rate", "HZ", bench.rate_hz, kLowestRate, kHighestRate,
            "Start runs at this pace, as a camera or microphone would");
  AddNumber(command, "--deadline-ms", "MS", bench.deadline_ms, 0,
            1e3 * kMostSeconds, "Count the runs that take longer");
  AddInteger(command, "--executors", bench.executors, 1, kMostThreads,
             "Run this many executors of the model at once");
  command
      .add_option("--shape-trace", bench.shape_trace,
                  "Give each run the shapes on a line of this file")
      ->type_name("FILE")
      ->excludes("--executors");
  command.get_option("--shape")->description(
      "Pin an input's dimensions, or free them with ?; a list is a sweep");

  command.option_defaults()->group("Profiling");
  command.add_flag("--profile", bench.profile, "Show the time of each node");
  command
      .add_option("--trace", bench.trace, "Write a trace that Perfetto opens")
      ->type_name("FILE.json");
  command
      .add_option("--report", bench.report,
                  "Write a page with the histogram, profile and arena")
      ->type_name("FILE.html");
}

void AddBenchmarkModelFlags(CLI::App& command, BenchmarkModelArguments& given) {
  command.get_option("MODEL")->required(false);
  command.option_defaults()->group("As in TFLite's benchmark_model");
  for (const BenchmarkModelFlag& flag : BenchmarkModelFlags()) {
    const auto set = [&](const std::string& text) { given[flag.name] = text; };
    const auto turn = [set](int64_t count) {
      set(count > 0 ? "true" : "false");
    };
    CLI::Option* option =
        flag.argument != nullptr
            ? AddParsed(command, flag.name, flag.argument, set, "")
            : command.add_flag_function(flag.name, turn);
    // As in that tool, a flag may be repeated.
    option->take_last();
    if (flag.same_as != nullptr)
      option->excludes(command.get_option(flag.same_as));
  }
}

void AddCompareFlags(CLI::App& command, Flags& flags) {
  CompareFlags& compare = flags.compare;
  command.get_option("MODEL")->description("A, the model as it was");
  command.add_option("CHANGED", compare.other_model, "B, the model to judge")
      ->required();
  AddTimingFlags(command, flags);
  const auto set = [&compare](const std::string& text) {
    // A bare 5 or 0.05 could mean either of two things.
    const std::optional<double> percent = ParseNumber(
        text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
    if (!percent || *percent < 0 || (*percent > 0 && !text.ends_with('%'))) {
      WrongForm("--max-regression", text, "a percentage, such as 5%");
    }
    compare.max_regression = *percent / 100;
  };
  AddParsed(command, "--max-regression", "P%", set,
            "Fail if B is shown to be more than this much slower (default 5%)");
  AddInteger(command, "--rounds", compare.rounds, kFewestRounds, kMostRuns,
             "Rounds (default 16, and up to 64 while noise hides the answer)");
}

void AddVerifyFlags(CLI::App& command, Flags& flags) {
  AddInteger(command, "--runs", flags.runs, 1, kMostRuns,
             "Runs in a row (default 1)");
  AddList(command, "--expect", "[NAME=]FILE", flags.expectations,
          "Check a tensor against this .npy file from another engine")
      ->excludes("--runs");
  AddNumber(command, "--tolerance", "SHARE", flags.tolerance, 0, 1,
            "What it may differ by, as a share of its largest magnitude")
      ->needs("--expect");
}

void AddCommands(CLI::App& app, Flags& flags, BenchmarkModelArguments& given) {
  CLI::App& run =
      AddCommand(app, flags, "run", Run, "Run a model on your inputs",
                 "model.tflite --input cat.jpg --labels labels.txt");
  run.add_option("--output-dir", flags.output_folder,
                 "Write output_0.npy, output_1.npy, ... here")
      ->type_name("DIR");
  run.add_option("--labels", flags.labels,
                 "Print the top five classes, named one a line in this file")
      ->type_name("FILE");
  AddList(run, "--dump", "NAME", flags.dumps,
          "Save any tensor as dump_0.npy, dump_1.npy, ...");
  run.add_flag("--stream", flags.stream,
               "Each .npy input and output has a leading axis of runs");

  CLI::App& bench =
      AddCommand(app, flags, "bench", Bench, "Measure latency and memory",
                 "model.tflite --threads 2 --runs 200 --json");
  AddBenchFlags(bench, flags);
  AddBenchmarkModelFlags(bench, given);

  AddCommand(app, flags, "inspect", Inspect,
             "Show a model's tensors, nodes and memory plan",
             "model.tflite --shape 'image=1x?x?x3'");

  AddVerifyFlags(
      AddCommand(
          app, flags, "verify", Verify,
          "Check the results against the reference path, or another engine's",
          "model.tflite --input cat.jpg"),
      flags);

  AddCompareFlags(AddCommand(app, flags, "compare", Compare,
                             "Tell whether a changed model is slower",
                             "old.tflite new.onnx --max-regression 5%"),
                  flags);

  CLI::App& convert =
      AddCommand(app, flags, "convert", ConvertModel,
                 "Write a model as a .wbm file, which loads quickest",
                 "model.tflite model.wbm");
  convert.add_option("OUT", flags.destination, "The file to write")->required();
  convert.add_flag("--float16-weights", flags.float16_weights,
                   "Store weights as float16, and report the outputs' drift");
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
  BenchmarkModelArguments benchmark_model_arguments;
  AddCommands(app, flags, benchmark_model_arguments);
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
  ApplyBenchmarkModelFlags(benchmark_model_arguments, flags);
  if (flags.command == Bench && flags.model.empty()) {
    throw UsageError("MODEL or --graph is required; see --help");
  }
  if (list_isas) {
    for (const Isa isa : AvailableIsas()) PrintLine(IsaName(isa));
  } else if (flags.command == nullptr) {
    throw UsageError(Cat("no command given; ", Choices(app), "; see --help"));
  }
  return flags;
}

}  // namespace weebill::runner
