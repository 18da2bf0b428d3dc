#ifndef WEEBILL_RUNNER_COMPARE_ROUNDS_H_
#define WEEBILL_RUNNER_COMPARE_ROUNDS_H_

#include <vector>

#include "runner/compare/contenders.h"
#include "weebill/info.h"

namespace weebill::runner {

// What the rounds of a comparison found for one model.
struct Record {
  std::vector<double> round_ms;  // The fastest run of each round.
  std::vector<NodeInfo> nodes;
  std::vector<std::vector<double>> node_ms;  // By node, and then by round.
};

struct Rounds {
  Record a;
  Record b;
  std::vector<double> ratios;  // B over A.
};

// Each round loads both models anew, since where their memory lies changes
// their speed a little, and then runs them in short turns. Coins choose every
// order. So the ratios are independent, and favour neither model.
Rounds PlayRounds(const Contenders& both, const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMPARE_ROUNDS_H_
