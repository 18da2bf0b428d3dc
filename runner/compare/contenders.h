#ifndef WEEBILL_RUNNER_COMPARE_CONTENDERS_H_
#define WEEBILL_RUNNER_COMPARE_CONTENDERS_H_

#include "runner/flags.h"
#include "runner/inputs.h"

namespace weebill::runner {

// One model of a comparison.
struct Contender {
  Flags flags;  // Without those that name something only the other has.
  Job job;
};

struct Contenders {
  Contender a;
  Contender b;
  // Whether all their inputs stand for the same real numbers.
  bool share_inputs = false;
};

// Loads both, and gives each input of one the values of its counterpart in the
// other, in its own type and layout.
Contenders LoadContenders(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMPARE_CONTENDERS_H_
