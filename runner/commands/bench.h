#ifndef WEEBILL_RUNNER_COMMANDS_BENCH_H_
#define WEEBILL_RUNNER_COMMANDS_BENCH_H_

#include "runner/flags.h"

namespace weebill::runner {

void Bench(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_BENCH_H_
