#ifndef WEEBILL_RUNNER_COMPARE_DRIFT_H_
#define WEEBILL_RUNNER_COMPARE_DRIFT_H_

#include <string>
#include <vector>

#include "runner/data/difference.h"
#include "runner/inputs.h"

namespace weebill::runner {

struct Drift {
  std::string a_name;
  std::string b_name;
  Difference difference;  // Of B's real numbers from A's.
};

// Runs each job once, and compares the outputs that pair up.
std::vector<Drift> MeasureDrifts(const Job& a_job, const Job& b_job);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMPARE_DRIFT_H_
