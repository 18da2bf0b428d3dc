#ifndef WEEBILL_RUNNER_BENCH_BENCHMARK_MODEL_H_
#define WEEBILL_RUNNER_BENCH_BENCHMARK_MODEL_H_

// The flags and the timing lines of TFLite's `benchmark_model`.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "runner/bench/measurement.h"
#include "runner/flags.h"

namespace weebill::runner {

struct BenchmarkModelFlag {
  const char* name;
  const char* argument;  // Null for one that is true or false.
  const char* same_as;   // The runner's flag that it excludes, or null.
  void (*apply)(const std::string& name, const std::string& value,
                Flags& flags);
};

std::span<const BenchmarkModelFlag> BenchmarkModelFlags();

// The values by flag.
using BenchmarkModelArguments = std::map<std::string, std::string>;

// If there are any, that tool's defaults apply too.
void ApplyBenchmarkModelFlags(const BenchmarkModelArguments& given,
                              Flags& flags);

std::vector<std::string> BenchmarkModelLines(const Measurement& measurement);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_BENCH_BENCHMARK_MODEL_H_
