#include "runner/commands/bench.h"

#include <iostream>

#include "runner/bench/benchmark_model.h"
#include "runner/bench/measurement.h"
#include "runner/commands/json.h"
#include "runner/data/files.h"
#include "runner/error.h"
#include "runner/names.h"
#include "runner/reports/bench_tables.h"
#include "runner/reports/html.h"
#include "runner/text.h"
#include "runner/timing/machine.h"

namespace weebill::runner {
namespace {

// Lists of shapes go side by side, and a single shape holds for all of them.
std::vector<std::vector<std::string>> ShapeSweep(
    const std::vector<std::string>& arguments) {
  std::vector<std::vector<std::string>> steps = {arguments};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::vector<Assignment> readings = Readings(arguments[i]);
    if (readings.empty()) continue;
    const std::vector<std::string> shapes = Split(readings[0].value, ',');
    if (shapes.size() == 1) continue;
    if (steps.size() == 1) steps.resize(shapes.size(), arguments);
    if (steps.size() != shapes.size()) {
      WrongForm("--shape", arguments[i],
                Cat("one shape, or ", steps.size(), " as the list before has"));
    }
    for (size_t k = 0; k < shapes.size(); ++k) {
      steps[k][i] = readings[0].name + "=" + shapes[k];
    }
  }
  return steps;
}

// The flags of each measurement.
std::vector<Flags> Sweep(const Flags& flags) {
  std::vector<int> thread_counts = flags.bench.thread_sweep;
  if (thread_counts.empty()) thread_counts = {flags.threads};
  std::vector<Flags> steps;
  for (const std::vector<std::string>& shapes : ShapeSweep(flags.shapes)) {
    for (const int threads : thread_counts) {
      Flags& step = steps.emplace_back(flags);
      step.shapes = shapes;
      step.threads = threads;
    }
  }
  const BenchFlags& bench = flags.bench;
  if (steps.size() > 1 && !(bench.trace.empty() && bench.report.empty())) {
    throw UsageError("--trace and --report show one measurement, not a sweep");
  }
  return steps;
}

void PrintMeasurements(const std::vector<Measurement>& measurements,
                       bool with_profile) {
  for (const Measurement& measurement : measurements) {
    PrintTable(SummaryTable(measurement), 0);
    if (!measurement.traced_runs.empty()) {
      PrintLine();
      PrintTable(ArenaChangesTable(measurement), 0);
    }
    if (with_profile) PrintProfile(measurement);
    if (measurements.size() > 1) PrintLine();
  }
  if (measurements.size() > 1) PrintTable(SweepTable(measurements), 0);
}

void WriteTrace(const std::string& path, const Profile& profile) {
  WriteFile(path, profile.TraceJson());
  if (profile.dropped_events == 0) return;
  Note(Cat("the trace has the first ", profile.events.size(), " events, and ",
           "leaves out ", profile.dropped_events));
}

}  // namespace

void Bench(const Flags& flags) {
  const BenchFlags& bench = flags.bench;
  if (flags.cpus) PinToCpus(*flags.cpus);
  std::vector<Measurement> measurements;
  for (const Flags& step : Sweep(flags)) measurements.push_back(Measure(step));

  flags.json ? PrintJson(measurements, flags)
             : PrintMeasurements(measurements, bench.profile);
  for (const Measurement& measurement : measurements) {
    if (!bench.prints_benchmark_model_lines) break;
    for (const std::string& line : BenchmarkModelLines(measurement)) {
      (flags.json ? std::cerr : std::cout) << line << '\n';
    }
  }
  if (!bench.trace.empty()) WriteTrace(bench.trace, *measurements[0].profile);
  if (!bench.report.empty())
    WriteFile(bench.report, HtmlReport(measurements[0]));
}

}  // namespace weebill::runner
