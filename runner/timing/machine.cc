#include "runner/timing/machine.h"

#include <ctime>
#include <fstream>
#include <functional>
#include <set>
#include <string_view>
#include <vector>

#ifdef __APPLE__
#include <sys/resource.h>
#include <sys/sysctl.h>
#else
#include <sched.h>
#endif

#include "runner/error.h"
#include "runner/names.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

double MillisecondsOn(clockid_t clock) {
  timespec time = {};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 +
         static_cast<double>(time.tv_nsec) / 1e6;
}

#ifndef __APPLE__
// What follows the colon, on each line of a file in /proc that starts so.
std::set<std::string> ProcValues(const char* path, std::string_view key) {
  std::set<std::string> values;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const size_t start = line.find_first_not_of(" \t", line.find(':') + 1);
    if (line.starts_with(key) && start != std::string::npos) {
      values.insert(line.substr(start));
    }
  }
  return values;
}

cpu_set_t ParseCpus(const std::string& list) {
  cpu_set_t cpus = {};
  for (const std::string& part : Split(list, ',')) {
    const std::vector<std::string> ends = Split(part, '-');
    const std::optional<int64_t> first = ParseCount(ends.front());
    const std::optional<int64_t> last = ParseCount(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last ||
        *last >= CPU_SETSIZE) {
      WrongForm("--cpus", list, "a list of CPUs, such as 0,4-7");
    }
    for (int64_t cpu = *first; cpu <= *last; ++cpu) CPU_SET(cpu, &cpus);
  }
  return cpus;
}
#endif

}  // namespace

double ProcessCpuMilliseconds() {
  return MillisecondsOn(CLOCK_PROCESS_CPUTIME_ID);
}

double ThreadCpuMilliseconds() {
  return MillisecondsOn(CLOCK_THREAD_CPUTIME_ID);
}

bool ThreadCpuClockIsFine() {
  const double first = ThreadCpuMilliseconds();
  const double second = ThreadCpuMilliseconds();
  return first < second && second < ThreadCpuMilliseconds();
}

#ifdef __APPLE__

std::string CpuName() {
  char name[128] = {};
  size_t bytes = sizeof(name) - 1;
  sysctlbyname("machdep.cpu.brand_string", name, &bytes, nullptr, 0);
  return name;
}

void PinToCpus(const std::string&) {
  throw UsageError("--cpus: this system does not let a program choose CPUs");
}

size_t PeakResidentBytes() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

#else

std::string CpuName() {
  const std::set<std::string> names = ProcValues("/proc/cpuinfo", "model name");
  if (!names.empty()) return Join(names, std::identity());
  // Arm cores have only numbers, one for each kind in the chip.
  const std::set<std::string> parts = ProcValues("/proc/cpuinfo", "CPU part");
  return parts.empty() ? "" : "Arm part " + Join(parts, std::identity());
}

void PinToCpus(const std::string& list) {
  const std::set<std::string> allowed =
      ProcValues("/proc/self/status", "Cpus_allowed_list");
  const cpu_set_t wanted = ParseCpus(list);
  // The call succeeds if it can grant any of them.
  cpu_set_t granted = {};
  if (sched_setaffinity(0, sizeof(wanted), &wanted) != 0 ||
      sched_getaffinity(0, sizeof(granted), &granted) != 0 ||
      !CPU_EQUAL(&wanted, &granted)) {
    WrongForm(
        "--cpus", list,
        "CPUs that this process may use: " + Join(allowed, std::identity()));
  }
}

size_t PeakResidentBytes() {
  // On Linux, getrusage also counts the process that started this one.
  const std::set<std::string> peak = ProcValues("/proc/self/status", "VmHWM");
  return peak.empty() ? 0 : std::stoull(*peak.begin()) * 1024;
}

#endif

}  // namespace weebill::runner
