#ifndef WEEBILL_RUNNER_PROGRAM_H_
#define WEEBILL_RUNNER_PROGRAM_H_

namespace weebill::runner {

// The whole `weebill` program, which the Python package also holds. It returns
// the exit status.
int Main(int argc, const char* const* argv);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_PROGRAM_H_
