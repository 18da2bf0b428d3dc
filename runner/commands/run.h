#ifndef WEEBILL_RUNNER_COMMANDS_RUN_H_
#define WEEBILL_RUNNER_COMMANDS_RUN_H_

#include <vector>

#include "runner/data/array.h"
#include "runner/data/labels.h"
#include "runner/flags.h"
#include "weebill/info.h"

namespace weebill::runner {

// Of the finite values, dequantized. The first three are NaN without any.
struct Summary {
  double min = 0;
  double mean = 0;
  double max = 0;
  size_t not_finite = 0;
};

struct OutputReport {
  TensorInfo info;
  Array array;
  Summary summary;
  std::vector<Ranking> rankings;
  std::string file;  // Where it was saved, if it was.
};

void Run(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_RUN_H_
