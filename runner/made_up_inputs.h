#ifndef WEEBILL_RUNNER_MADE_UP_INPUTS_H_
#define WEEBILL_RUNNER_MADE_UP_INPUTS_H_

#include "runner/inputs.h"

namespace weebill::runner {

// Gives each input that has no shape yet one that the model admits.
void ChooseShapes(Job& job);

// Fills the inputs that have no file with what --value or --range say, or
// else with seeded values that are likely to be valid, and says so.
void MakeUpInputs(Job& job);
// The same, for those alone that --value or --range describe.
void MakeDescribedInputs(Job& job);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_MADE_UP_INPUTS_H_
