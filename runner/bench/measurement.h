#ifndef WEEBILL_RUNNER_BENCH_MEASUREMENT_H_
#define WEEBILL_RUNNER_BENCH_MEASUREMENT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runner/bench/picture_path.h"
#include "runner/flags.h"
#include "runner/timing/series.h"
#include "runner/timing/statistics.h"
#include "weebill/executor.h"
#include "weebill/isa.h"

namespace weebill::runner {

inline constexpr int kDefaultBenchRuns = 50;
inline constexpr int kDefaultWarmupRuns = 5;

// One run of a shape trace.
struct TracedRun {
  InputShapes shapes;
  size_t arena_bytes = 0;  // After it.
};

// What `bench` finds for one set of shapes and threads. With several executors,
// the samples are those of all, and the rest is the first's.
struct Measurement {
  std::string model;
  std::string entry_point;
  Isa isa = Isa::kPortable;
  int threads = 1;
  int executors = 1;
  InputShapes shapes;

  double load_ms = 0;  // With making an executor.
  double first_run_ms = 0;
  std::vector<double> warmup_ms;
  Schedule schedule;
  Series series;
  Distribution latency_ms;
  double runs_per_second = 0;
  double cpu_ms_per_run = 0;
  std::optional<double> deadline_ms;
  int64_t deadline_misses = 0;

  MemoryUsage memory;
  MemoryPlan plan;
  size_t peak_rss_bytes = 0;

  std::vector<TracedRun> traced_runs;
  std::optional<PicturePath> picture_path;
  std::optional<Profile> profile;
  CorePeak peak;  // Measured only for a profile.
};

Measurement Measure(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_BENCH_MEASUREMENT_H_
