#ifndef WEEBILL_RUNNER_COMMAND_LINE_H_
#define WEEBILL_RUNNER_COMMAND_LINE_H_

#include "runner/flags.h"

namespace weebill::runner {

// Answers --help, --version and --list-isas itself, and then gives no command.
Flags ParseCommandLine(int argc, const char* const* argv);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMAND_LINE_H_
