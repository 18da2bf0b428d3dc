#ifndef WEEBILL_RUNNER_COMMANDS_CONVERT_H_
#define WEEBILL_RUNNER_COMMANDS_CONVERT_H_

#include <string>
#include <vector>

#include "runner/flags.h"
#include "weebill/convert.h"

namespace weebill::runner {

// How far one output has moved from the source's, in real numbers.
struct Drift {
  std::string output;
  double largest_difference = 0;
  double largest_magnitude = 0;  // Of the source's output.
};

struct Conversion {
  std::string path;
  ConvertReport report;
  std::vector<Drift> drifts;  // Measured only if weights became float16.
};

void ConvertModel(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_CONVERT_H_
