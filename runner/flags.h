#ifndef WEEBILL_RUNNER_FLAGS_H_
#define WEEBILL_RUNNER_FLAGS_H_

#include <optional>
#include <string>
#include <vector>

#include "weebill/isa.h"

namespace weebill::runner {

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
  std::string cache_folder;
  bool fp16_arithmetic = false;

  // How it is run.
  std::string entry;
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
  bool stream = false;

  // Particular to a command.
  std::string output_folder;
  std::string labels;
  std::string destination;
  bool float16 = false;
  std::optional<int> runs;
  int warmup = 5;
};

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_FLAGS_H_
