#include "scheduler/big_cores.h"

#include <fcntl.h>
#include <unistd.h>

#if defined(__linux__)
#include <sched.h>
#elif defined(__APPLE__)
#include <pthread.h>
#include <pthread/qos.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <string>

#include "absl/strings/str_cat.h"

namespace weebill::scheduler {
namespace {

constexpr int kMostCores = 64;

// 0 if there is none to read, as for a core that is offline.
uint32_t ReadNumber(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return 0;
  char text[16];
  const ssize_t length = read(descriptor, text, sizeof text);
  close(descriptor);
  uint32_t number = 0;
  if (length > 0) std::from_chars(text, text + length, number);
  return number;
}

// Leaves out those whose speed is 0, which is not known.
Cores SlowestCores(const std::array<uint32_t, kMostCores>& speeds) {
  uint64_t slowest = UINT32_MAX;
  for (const uint64_t speed : speeds) {
    if (speed != 0) slowest = std::min(slowest, speed);
  }
  // Cores of one kind may boost to slightly different clocks.
  const uint64_t limit = slowest + slowest / 16;
  if (std::ranges::max(speeds) <= limit) return 0;
  Cores cores = 0;
  for (int core = 0; core < kMostCores; ++core) {
    if (speeds[core] != 0 && speeds[core] <= limit) cores |= Cores{1} << core;
  }
  return cores;
}

#if defined(__linux__)

CorePreference PreferenceOfCaller(int threads) {
  static const Cores little = FindLittleCores("/sys/devices/system/cpu");
  return {.little = little, .threads = threads};
}

bool SetPlacement(Cores cores) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (; cores != 0; cores &= cores - 1) CPU_SET(std::countr_zero(cores), &set);
  return sched_setaffinity(0, sizeof set, &set) == 0;
}

// The affinity is read for each run, since Android changes it as an app comes
// to the front or leaves.
Cores FollowPreference(const CorePreference& preference) {
  if (preference.little == 0) return 0;
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) != 0) return 0;
  Cores allowed = 0;
  for (int core = 0; core < kMostCores; ++core) {
    if (CPU_ISSET(core, &set)) allowed |= Cores{1} << core;
  }
  const Cores chosen =
      ChooseCores(allowed, preference.little, preference.threads);
  return chosen != allowed && SetPlacement(chosen) ? allowed : 0;
}

#elif defined(__APPLE__) && defined(__aarch64__)

// A caller in a class for background work has asked to save energy.
CorePreference PreferenceOfCaller(int /*threads*/) {
  const qos_class_t own = qos_class_self();
  if (own == QOS_CLASS_UTILITY || own == QOS_CLASS_BACKGROUND) return {};
  return {.service_class = std::max<unsigned>(own, QOS_CLASS_USER_INITIATED)};
}

bool SetPlacement(uint64_t service_class) {
  return pthread_set_qos_class_self_np(static_cast<qos_class_t>(service_class),
                                       0) == 0;
}

uint64_t FollowPreference(const CorePreference& preference) {
  qos_class_t own = qos_class_self();
  // This one cannot be set again, and means much the same as the default.
  if (own == QOS_CLASS_UNSPECIFIED) own = QOS_CLASS_DEFAULT;
  if (own >= preference.service_class) return 0;
  return SetPlacement(preference.service_class) ? own : 0;
}

#else

CorePreference PreferenceOfCaller(int /*threads*/) { return {}; }
bool SetPlacement(uint64_t /*placement*/) { return false; }
uint64_t FollowPreference(const CorePreference& /*preference*/) { return 0; }

#endif

}  // namespace

Cores FindLittleCores(std::string_view folder) {
  const auto path = [folder](int core, const char* file) {
    return absl::StrCat(std::string(folder), "/cpu", core, file);
  };
  int count = 0;
  while (access(path(count, "").c_str(), F_OK) == 0) {
    if (++count > kMostCores) return 0;
  }
  // Capacity allows for a core's design. Older kernels give only its clock.
  for (const char* file : {"/cpu_capacity", "/cpufreq/cpuinfo_max_freq"}) {
    std::array<uint32_t, kMostCores> speeds = {};
    for (int core = 0; core < count; ++core) {
      speeds[core] = ReadNumber(path(core, file));
    }
    if (std::ranges::max(speeds) != 0) return SlowestCores(speeds);
  }
  return 0;
}

Cores ChooseCores(Cores allowed, Cores little, int threads) {
  const Cores big = allowed & ~little;
  return std::popcount(big) >= threads ? big : allowed;
}

CorePreference CorePreference::ForRun(int threads) {
  return PreferenceOfCaller(threads);
}

ScopedCorePreference::ScopedCorePreference(const CorePreference& preference)
    : saved_(FollowPreference(preference)) {}

ScopedCorePreference::~ScopedCorePreference() {
  if (saved_ != 0) SetPlacement(saved_);
}

}  // namespace weebill::scheduler
