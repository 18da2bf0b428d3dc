#ifndef WEEBILL_RUNNER_TIMING_MACHINE_H_
#define WEEBILL_RUNNER_TIMING_MACHINE_H_

#include <cstddef>
#include <string>

namespace weebill::runner {

// Such as "AMD EPYC 7B13". Empty if the system does not say.
std::string CpuName();

// Keeps this thread, and those started later, on the CPUs of a list such as
// "0,4-7".
void PinToCpus(const std::string& list);

// The time that all the process's threads, or the caller alone, spent running.
double ProcessCpuMilliseconds();
double ThreadCpuMilliseconds();
// Some sandboxes count that time in ticks that are longer than a run.
bool ThreadCpuClockIsFine();

size_t PeakResidentBytes();

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_TIMING_MACHINE_H_
