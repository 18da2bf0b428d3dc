#ifndef WEEBILL_SCHEDULER_BIG_CORES_H_
#define WEEBILL_SCHEDULER_BIG_CORES_H_

// A helper sleeps between runs, so the system takes it for a light thread and
// wakes it on a little core. These keep it on the big ones while it works. The
// thread that calls a run is the app's, and is left alone.

#include <cstdint>
#include <string_view>

namespace weebill::scheduler {

// Bit n stands for core n.
using Cores = uint64_t;

// The slowest kind of core, by a folder like Linux's /sys/devices/system/cpu.
// None if the cores are alike, or more than 64.
Cores FindLittleCores(std::string_view folder);

// `allowed` less `little`, unless that leaves fewer cores than threads.
Cores ChooseCores(Cores allowed, Cores little, int threads);

// Where the helpers of one run should work.
struct CorePreference {
  // For a run that this thread is about to start. It makes no system call,
  // after the process's first.
  static CorePreference ForRun(int threads);

  // On Linux and Android.
  Cores little = 0;
  int threads = 1;
  // On Apple's systems, which choose cores by quality of service. 0 is none.
  unsigned service_class = 0;
};

// While it lives, this thread follows the preference, as far as the system and
// its own affinity allow. Where the cores are alike, it does nothing.
class ScopedCorePreference {
 public:
  explicit ScopedCorePreference(const CorePreference& preference);
  ScopedCorePreference(const ScopedCorePreference&) = delete;
  ScopedCorePreference& operator=(const ScopedCorePreference&) = delete;
  ~ScopedCorePreference();

 private:
  // The thread's own cores or class, or 0 if nothing was changed.
  uint64_t saved_;
};

}  // namespace weebill::scheduler

#endif  // WEEBILL_SCHEDULER_BIG_CORES_H_
