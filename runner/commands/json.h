#ifndef WEEBILL_RUNNER_COMMANDS_JSON_H_
#define WEEBILL_RUNNER_COMMANDS_JSON_H_

#include <vector>

#include "runner/bench/measurement.h"
#include "runner/commands/compare.h"
#include "runner/commands/convert.h"
#include "runner/commands/expect.h"
#include "runner/commands/inspect.h"
#include "runner/commands/run.h"
#include "runner/commands/verify.h"

namespace weebill::runner {

// Each command's results. They share a file because the JSON library is slow to
// compile.
void PrintJson(const std::vector<OutputReport>& outputs,
               const std::vector<OutputReport>& dumps);
void PrintJson(const std::vector<Measurement>& measurements,
               const Flags& flags);
void PrintJson(const Comparison& comparison);
void PrintJson(const std::vector<Expectation>& expectations);
void PrintJson(const Conversion& conversion);
void PrintJson(const Inspection& inspection);
void PrintJson(const Verification& verification);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_JSON_H_
