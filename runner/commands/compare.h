#ifndef WEEBILL_RUNNER_COMMANDS_COMPARE_H_
#define WEEBILL_RUNNER_COMMANDS_COMPARE_H_

#include <string>
#include <vector>

#include "runner/compare/drift.h"
#include "runner/flags.h"
#include "runner/timing/statistics.h"

namespace weebill::runner {

// A node, or several of one kind, in both models. A time is 0 where it has
// none.
struct NodeChange {
  std::string name;
  std::string op;
  double a_ms = 0;
  double b_ms = 0;
};

struct ComparedModel {
  std::string path;
  InputShapes shapes;
  std::vector<double> round_ms;
  double median_ms = 0;
};

struct Comparison {
  ComparedModel a;
  ComparedModel b;
  Isa isa = Isa::kPortable;
  int threads = 1;
  double max_regression = 0;
  RatioEstimate ratio;
  Verdict verdict = Verdict::kInconclusive;
  std::vector<NodeChange> changes;  // The largest first.
  bool share_inputs = false;
  std::vector<Drift> drifts;
};

// Such as "regression".
const char* VerdictName(Verdict verdict);

void Compare(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_COMPARE_H_
