#ifndef WEEBILL_RUNNER_FLAGS_H_
#define WEEBILL_RUNNER_FLAGS_H_

#include <optional>
#include <string>
#include <vector>

#include "weebill/isa.h"

namespace weebill::runner {

inline constexpr int kMostThreads = 256;
inline constexpr int kMostRuns = 100'000'000;
inline constexpr double kMostSeconds = 1e6;
inline constexpr double kLowestRate = 1e-3;
inline constexpr double kHighestRate = 1e6;

struct BenchFlags {
  std::optional<int> warmup;
  std::optional<double> warmup_seconds;
  std::optional<double> min_seconds;
  std::optional<double> rate_hz;
  std::optional<double> delay_seconds;
  std::optional<double> deadline_ms;
  std::vector<int> thread_sweep;
  int executors = 1;
  std::string shape_trace;
  bool profile = false;
  std::string trace;
  std::string report;
  bool prints_benchmark_model_lines = false;
};

struct CompareFlags {
  std::string other_model;
  double max_regression = 0.05;
  std::optional<int> rounds;
};

// The command line. Arguments that hold names are kept as typed, since only the
// model can tell where a name with "=" in it ends.
struct Flags {
  void (*command)(const Flags&) = nullptr;
  std::string model;
  bool json = false;

  // How the model is loaded.
  std::optional<Isa> isa;
  std::vector<std::string> shapes;
  std::vector<std::string> constants;
  std::vector<std::string> outputs;
  std::vector<std::string> layouts;
  bool float_inputs = false;
  bool float_outputs = false;
  std::string cache_dir;
  bool fp16_arithmetic = false;

  // How it is run.
  std::string entry_point;
  int threads = 1;
  double timeout_seconds = 0;
  std::vector<std::string> carries;
  std::optional<double> growth_factor;
  std::optional<double> shrink_threshold;
  std::optional<int> shrink_after;
  bool realtime = false;

  // What it is given.
  std::vector<std::string> inputs;
  std::vector<float> mean;
  std::vector<float> deviation;
  std::vector<std::string> values;
  std::vector<std::string> ranges;
  bool stream = false;
  // Each file holds an input's bytes, with no header.
  bool takes_raw_inputs = false;

  // Particular to a command.
  std::string output_folder;
  std::string labels;
  std::string destination;
  bool float16_weights = false;
  std::optional<int> runs;
  std::optional<double> max_seconds;
  std::optional<std::string> cpus;
  std::vector<std::string> dumps;
  std::vector<std::string> expectations;
  std::optional<double> tolerance;
  BenchFlags bench;
  CompareFlags compare;
};

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_FLAGS_H_
