#include "runner/commands/bench.h"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <numeric>

#include "runner/commands/json.h"
#include "runner/error.h"
#include "runner/loading.h"
#include "runner/made_up_inputs.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

using Clock = std::chrono::steady_clock;

double MillisecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start)
      .count();
}

double TimeRun(Executor& executor) {
  const Clock::time_point start = Clock::now();
  const Status status = executor.Run();
  const double milliseconds = MillisecondsSince(start);
  Check(status);
  return milliseconds;
}

std::vector<Statistic> Statistics(std::vector<double> samples) {
  std::ranges::sort(samples);
  // By nearest rank, so that each is a time that some run took.
  const auto percentile = [&](size_t percent) {
    return samples[(samples.size() * percent + 99) / 100 - 1];
  };
  const double sum = std::accumulate(samples.begin(), samples.end(), 0.0);
  return {{"min", samples.front()}, {"mean", sum / samples.size()},
          {"p50", percentile(50)},  {"p90", percentile(90)},
          {"p99", percentile(99)},  {"max", samples.back()}};
}

size_t PeakResidentBytes() {
#ifdef __APPLE__
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
#else
  // On Linux, getrusage also counts the process that started this one.
  std::ifstream status("/proc/self/status");
  size_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
#endif
}

void Print(const BenchReport& report) {
  const auto milliseconds = [](double value) {
    return Fixed(value, value < 0.1 ? 4 : 3);
  };
  const auto statistic = [&](const Statistic& each) {
    return Cat(each.name, " ", milliseconds(each.value));
  };
  const auto input = [](const auto& named) {
    return Quoted(named.first) + " " + named.second.ToString();
  };
  PrintTable(
      {{"model", report.model},
       {"inputs", Join(report.shapes, input)},
       {"isa", IsaName(report.isa)},
       {"threads", Cat(report.threads)},
       {"runs", Cat(report.runs, ", after the first and ", report.warmup,
                    " to warm up")},
       {"load ms", milliseconds(report.load_ms)},
       {"first run ms", milliseconds(report.first_run_ms)},
       {"latency ms", Join(report.latency_ms, statistic)},
       {"memory", Cat("arena ", BytesText(report.memory.arena_bytes),
                      ", weights ", BytesText(report.memory.weight_bytes),
                      ", peak resident ", BytesText(report.peak_rss_bytes))}},
      0);
}

}  // namespace

void Bench(const Flags& flags) {
  BenchReport report = {.model = flags.model,
                        .threads = flags.threads,
                        .warmup = flags.warmup,
                        .runs = flags.runs.value_or(kDefaultBenchRuns)};
  const Clock::time_point load_start = Clock::now();
  const Model model = LoadModel(flags);
  report.load_ms = MillisecondsSince(load_start);

  Job job = MakeJob(model, FindEntryPoint(model, flags.entry), flags);
  MakeUpInputs(job);
  const Clock::time_point executor_start = Clock::now();
  Executor executor = NewExecutor(job);
  report.load_ms += MillisecondsSince(executor_start);

  SetInputs(job, 0, executor);
  report.first_run_ms = TimeRun(executor);
  for (int i = 0; i < report.warmup; ++i) Check(executor.Run());
  std::vector<double> samples(report.runs);
  for (double& sample : samples) sample = TimeRun(executor);

  report.entry_point = job.entry.name;
  report.isa = model.isa();
  report.shapes = ShapesOf(job);
  report.latency_ms = Statistics(std::move(samples));
  report.memory = ValueOf(executor.MemoryUsage());
  report.peak_rss_bytes = PeakResidentBytes();
  flags.json ? PrintJson(report) : Print(report);
}

}  // namespace weebill::runner
