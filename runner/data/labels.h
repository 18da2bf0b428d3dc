#ifndef WEEBILL_RUNNER_DATA_LABELS_H_
#define WEEBILL_RUNNER_DATA_LABELS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "runner/data/array.h"
#include "weebill/info.h"

namespace weebill::runner {

// One label a line.
std::vector<std::string> ReadLabels(const std::string& path);

struct RankedClass {
  int64_t index = 0;
  std::string label;
  double score = 0;  // Dequantized.
};
using Ranking = std::vector<RankedClass>;

// The five best classes of each row, where the classes lie along the last axis
// longer than 1. Empty if the labels are not for this output.
std::vector<Ranking> TopFive(const Array& output, const TensorInfo& info,
                             const std::vector<std::string>& labels);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_DATA_LABELS_H_
