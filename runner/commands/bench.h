#ifndef WEEBILL_RUNNER_COMMANDS_BENCH_H_
#define WEEBILL_RUNNER_COMMANDS_BENCH_H_

#include <cstddef>
#include <string>
#include <vector>

#include "runner/flags.h"
#include "weebill/executor.h"
#include "weebill/isa.h"

namespace weebill::runner {

inline constexpr int kDefaultBenchRuns = 50;

struct Statistic {
  const char* name;
  double value;
};

struct BenchReport {
  std::string model;
  std::string entry_point;
  Isa isa = Isa::kPortable;
  int threads = 1;
  int warmup = 0;
  int runs = 0;
  InputShapes shapes;
  // Loading the model and making its executor.
  double load_ms = 0;
  double first_run_ms = 0;
  std::vector<Statistic> latency_ms;
  MemoryUsage memory;
  size_t peak_rss_bytes = 0;
};

void Bench(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_BENCH_H_
