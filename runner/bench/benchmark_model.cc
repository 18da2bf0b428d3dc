#include "runner/bench/benchmark_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runner/error.h"
#include "runner/names.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

using Text = const std::string&;

// That tool takes any number up to 0 to mean none, or its default.
double AtLeastZero(Text name, Text value, double most) {
  return std::max(NumberIn(name, value, -most, most), 0.0);
}

int AtLeastOne(Text name, Text value, int most) {
  return std::max(IntegerIn(name, value, -1, most), 1);
}

void AddLayerShapes(const BenchmarkModelArguments& given, Flags& flags) {
  const auto parts = [&](const char* name, char separator) {
    const auto found = given.find(name);
    return found == given.end() ? std::vector<std::string>()
                                : Split(found->second, separator);
  };
  const std::vector<std::string> names = parts("--input_layer", ',');
  std::vector<std::string> shapes = parts("--input_layer_shape", ':');
  if (names.size() != shapes.size()) {
    throw UsageError(Cat("--input_layer has ", names.size(),
                         " names, but --input_layer_shape has ", shapes.size(),
                         " shapes; they go as a,b and 1,224,224,3:1,10"));
  }
  for (size_t i = 0; i < names.size(); ++i) {
    std::ranges::replace(shapes[i], ',', 'x');
    flags.shapes.push_back(names[i] + "=" + shapes[i]);
  }
}

// NAME,LOW,HIGH:NAME,LOW,HIGH, where a name may hold colons.
void AddLayerRanges(Text name, Text value, Flags& flags) {
  std::vector<std::string> parts = Split(value, ',');
  if (parts.size() < 3 || parts.size() % 2 == 0) {
    WrongForm(name, value, "NAME,LOW,HIGH, with : between inputs");
  }
  for (size_t i = 0; i + 2 < parts.size(); i += 2) {
    const std::string high = parts[i + 2].substr(0, parts[i + 2].find(':'));
    parts[i + 2].erase(0, high.size() + 1);
    flags.ranges.push_back(Cat(parts[i], "=", parts[i + 1], ",", high));
  }
}

// NAME:FILE,NAME:FILE, where a colon in a name is doubled.
void AddLayerFiles(Text name, Text value, Flags& flags) {
  for (std::string part : Split(value, ',')) {
    size_t colon = part.find(':');
    while (colon != std::string::npos && part[colon + 1] == ':') {
      colon = part.erase(colon, 1).find(':', colon + 1);
    }
    if (colon == std::string::npos) {
      WrongForm(name, value, "NAME:FILE, with commas between inputs");
    }
    part[colon] = '=';
    flags.inputs.push_back(part);
  }
  flags.takes_raw_inputs = true;
}

void RefuseDelegate(Text name, Text value, Flags&) {
  if (value == "true") WrongForm(name, value, "false: Weebill uses only CPUs");
}

// For flags that are read together, or that ask for what is always reported.
void NothingMore(Text, Text, Flags&) {}

constexpr BenchmarkModelFlag kBenchmarkModelFlags[] = {
    {"--graph", "FILE", "MODEL",
     [](Text, Text value, Flags& flags) { flags.model = value; }},
    {"--num_threads", "N", "--threads",
     [](Text name, Text value, Flags& flags) {
       flags.threads = AtLeastOne(name, value, kMostThreads);
     }},
    {"--num_runs", "N", "--runs",
     [](Text name, Text value, Flags& flags) {
       flags.runs = AtLeastOne(name, value, kMostRuns);
     }},
    // There, the first run is one of those that warm up.
    {"--warmup_runs", "N", "--warmup",
     [](Text name, Text value, Flags& flags) {
       flags.bench.warmup = AtLeastOne(name, value, kMostRuns) - 1;
     }},
    {"--warmup_min_secs", "SECONDS", nullptr,
     [](Text name, Text value, Flags& flags) {
       flags.bench.warmup_seconds = AtLeastZero(name, value, kMostSeconds);
     }},
    {"--min_secs", "SECONDS", "--min-secs",
     [](Text name, Text value, Flags& flags) {
       flags.bench.min_seconds = AtLeastZero(name, value, kMostSeconds);
     }},
    {"--max_secs", "SECONDS", "--max-secs",
     [](Text name, Text value, Flags& flags) {
       flags.max_seconds = AtLeastZero(name, value, kMostSeconds);
     }},
    {"--run_delay", "SECONDS", "--rate",
     [](Text name, Text value, Flags& flags) {
       flags.bench.delay_seconds = AtLeastZero(name, value, kMostSeconds);
     }},
    {"--run_frequency", "HZ", "--rate",
     [](Text name, Text value, Flags& flags) {
       if (AtLeastZero(name, value, kHighestRate) == 0) return;
       flags.bench.rate_hz = NumberIn(name, value, kLowestRate, kHighestRate);
     }},
    {"--input_layer", "A,B", nullptr, NothingMore},
    {"--input_layer_shape", "1,8:1,4", nullptr, NothingMore},
    {"--input_layer_value_range", "A,LOW,HIGH:...", nullptr, AddLayerRanges},
    {"--input_layer_value_files", "A:FILE,...", "--input", AddLayerFiles},
    {"--signature_to_run_for", "NAME", "--entry-point",
     [](Text, Text value, Flags& flags) { flags.entry_point = value; }},
    {"--enable_op_profiling", nullptr, "--profile",
     [](Text, Text value, Flags& flags) {
       flags.bench.profile = value == "true";
     }},
    {"--report_peak_memory_footprint", nullptr, nullptr, NothingMore},
    {"--use_xnnpack", nullptr, nullptr,
     [](Text name, Text, Flags&) {
       Note(name + " changes nothing, since Weebill has its own kernels");
     }},
    {"--use_gpu", nullptr, nullptr, RefuseDelegate},
    {"--use_nnapi", nullptr, nullptr, RefuseDelegate},
};

int64_t WholeMicroseconds(double milliseconds) {
  return std::llround(1e3 * milliseconds);
}

}  // namespace

std::span<const BenchmarkModelFlag> BenchmarkModelFlags() {
  return kBenchmarkModelFlags;
}

void ApplyBenchmarkModelFlags(const BenchmarkModelArguments& given,
                              Flags& flags) {
  if (given.empty()) return;
  BenchFlags& bench = flags.bench;
  bench.prints_benchmark_model_lines = true;
  if (!bench.warmup) {
    bench.warmup = 0;
    bench.warmup_seconds = 0.5;
  }
  if (!flags.runs && !bench.min_seconds) bench.min_seconds = 1;
  if (!flags.max_seconds) flags.max_seconds = 150;
  for (const BenchmarkModelFlag& flag : kBenchmarkModelFlags) {
    const auto found = given.find(flag.name);
    if (found != given.end()) flag.apply(found->first, found->second, flags);
  }
  AddLayerShapes(given, flags);
  if (bench.rate_hz && bench.delay_seconds > 0) {
    Note("--run_frequency takes the place of --run_delay");
  }
}

std::vector<std::string> BenchmarkModelLines(const Measurement& measurement) {
  const std::vector<double>& warmup = measurement.warmup_ms;
  const double warmup_ms =
      std::accumulate(warmup.begin(), warmup.end(), measurement.first_run_ms) /
      (warmup.size() + 1);
  const std::vector<double>& samples = measurement.series.samples_ms;
  const Distribution& latency = measurement.latency_ms;
  return {
      Cat("INFO: count=", samples.size(),
          " first=", WholeMicroseconds(samples.front()),
          " curr=", WholeMicroseconds(samples.back()),
          " min=", WholeMicroseconds(latency.min),
          " max=", WholeMicroseconds(latency.max), " avg=", 1e3 * latency.mean,
          " std=", WholeMicroseconds(latency.deviation)),
      Cat("INFO: Inference timings in us: Init: ",
          WholeMicroseconds(measurement.load_ms),
          ", First inference: ", WholeMicroseconds(measurement.first_run_ms),
          ", Warmup (avg): ", 1e3 * warmup_ms,
          ", Inference (avg): ", 1e3 * latency.mean)};
}

}  // namespace weebill::runner
