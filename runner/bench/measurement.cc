#include "runner/bench/measurement.h"

#include <algorithm>
#include <future>

#include "runner/bench/shape_trace.h"
#include "runner/error.h"
#include "runner/loading.h"
#include "runner/made_up_inputs.h"
#include "runner/timing/machine.h"

namespace weebill::runner {
namespace {

// About 40 MB of JSON, which a browser still opens.
constexpr size_t kMostTraceEvents = 200'000;

// Makes the executors and takes each through its first run.
std::vector<Executor> StartExecutors(const Job& job, const ShapeTrace& trace,
                                     Measurement& result) {
  std::vector<Executor> executors;
  for (int i = 0; i < result.executors; ++i) {
    const Clock::time_point start = Clock::now();
    Executor& executor = executors.emplace_back(NewExecutor(job));
    if (i == 0) result.load_ms += MillisecondsSince(start);
    SetInputs(job, 0, executor);
    if (!trace.empty()) SetShapes(job, trace[0], executor);
    const double first_run_ms = TimeRun(executor);
    if (i == 0) result.first_run_ms = first_run_ms;
  }
  return executors;
}

// Each executor keeps to the schedule on a thread of its own.
Series RunTogether(const Schedule& schedule, const char* label,
                   std::vector<Executor>& executors) {
  const auto run_series = [&](size_t i) {
    return RunSeries(schedule, i == 0 ? label : "",
                     [&](int64_t) { return TimeRun(executors[i]); });
  };
  std::vector<std::future<Series>> others;
  for (size_t i = 1; i < executors.size(); ++i) {
    others.push_back(std::async(std::launch::async, run_series, i));
  }
  Series all = run_series(0);
  for (std::future<Series>& other : others) {
    const Series series = other.get();
    all.samples_ms.insert(all.samples_ms.end(), series.samples_ms.begin(),
                          series.samples_ms.end());
    all.skipped_ticks += series.skipped_ticks;
  }
  return all;
}

Series RunTrace(const Job& job, const ShapeTrace& trace, Executor& executor,
                Measurement& result) {
  return RunSeries(result.schedule, "timing", [&](int64_t run) {
    const InputShapes& shapes = trace[run % trace.size()];
    SetShapes(job, shapes, executor);
    const double milliseconds = TimeRun(executor);
    result.traced_runs.push_back(
        {shapes, ValueOf(executor.MemoryUsage()).arena_bytes});
    return milliseconds;
  });
}

void TimeRuns(const Job& job, const ShapeTrace& trace,
              std::vector<Executor>& executors, Measurement& result) {
  const double cpu_start_ms = ProcessCpuMilliseconds();
  const Clock::time_point start = Clock::now();
  result.series = trace.empty()
                      ? RunTogether(result.schedule, "timing", executors)
                      : RunTrace(job, trace, executors[0], result);
  const std::vector<double>& samples = result.series.samples_ms;
  result.runs_per_second = 1e3 * samples.size() / MillisecondsSince(start);
  result.cpu_ms_per_run =
      (ProcessCpuMilliseconds() - cpu_start_ms) / samples.size();
  result.latency_ms = DistributionOf(samples);
  if (result.deadline_ms) {
    result.deadline_misses = std::ranges::count_if(
        samples, [&](double sample) { return sample > *result.deadline_ms; });
  }
}

}  // namespace

Measurement Measure(const Flags& flags) {
  const BenchFlags& bench = flags.bench;
  Measurement result = {.model = flags.model,
                        .threads = flags.threads,
                        .executors = bench.executors,
                        .deadline_ms = bench.deadline_ms};
  const Clock::time_point load_start = Clock::now();
  const Model model = LoadModel(flags);
  result.load_ms = MillisecondsSince(load_start);

  Job job = MakeJob(model, FindEntryPoint(model, flags.entry_point), flags);
  ShapeTrace trace;
  if (!bench.shape_trace.empty())
    trace = ReadShapeTrace(bench.shape_trace, job);
  MakeUpInputs(job);
  result.entry_point = job.entry.name;
  result.isa = model.isa();
  result.shapes = ShapesOf(job);
  const double max_seconds = flags.max_seconds.value_or(0);
  result.schedule = {
      flags.runs.value_or(trace.empty() ? kDefaultBenchRuns : trace.size()),
      bench.min_seconds.value_or(0), max_seconds, bench.rate_hz.value_or(0),
      bench.delay_seconds.value_or(0)};

  std::vector<Executor> executors = StartExecutors(job, trace, result);
  Executor& first = executors[0];
  const Schedule warmup = {bench.warmup.value_or(kDefaultWarmupRuns),
                           bench.warmup_seconds.value_or(0), max_seconds};
  result.warmup_ms = RunTogether(warmup, "warming up", executors).samples_ms;
  const bool profiles =
      bench.profile || !bench.trace.empty() || !bench.report.empty();
  if (profiles) {
    Check(first.StartProfiling(bench.trace.empty() ? 0 : kMostTraceEvents));
  }
  TimeRuns(job, trace, executors, result);

  result.peak_rss_bytes = PeakResidentBytes();
  result.memory = ValueOf(first.MemoryUsage());
  result.plan = ValueOf(first.MemoryPlan());
  if (profiles) {
    result.profile = ValueOf(first.StopProfiling());
    result.peak = MeasureCorePeak();
  }
  result.picture_path =
      TimePicturePath(job, flags, result.schedule.runs, first);
  return result;
}

}  // namespace weebill::runner
