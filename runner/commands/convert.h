#ifndef WEEBILL_RUNNER_COMMANDS_CONVERT_H_
#define WEEBILL_RUNNER_COMMANDS_CONVERT_H_

#include <string>
#include <vector>

#include "runner/compare/drift.h"
#include "runner/flags.h"
#include "weebill/convert.h"

namespace weebill::runner {

struct Conversion {
  std::string path;
  ConvertReport report;
  std::vector<Drift> drifts;  // Measured only if weights became float16.
};

void ConvertModel(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_CONVERT_H_
