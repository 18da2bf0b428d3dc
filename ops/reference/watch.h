#ifndef WEEBILL_OPS_REFERENCE_WATCH_H_
#define WEEBILL_OPS_REFERENCE_WATCH_H_

#include <cstdint>

namespace weebill::ops {

// A run can be stopped between tiles, so a step that costs more nanoseconds
// than this is split even for one thread.
inline constexpr int64_t kLongestTileCost = 20'000'000;

// Whoever runs a kernel, and may want it to end early. It then knows that the
// outputs are unfinished, so the kernel just returns.
class Stopper {
 public:
  // `work` is roughly the nanoseconds since this thread last asked. Several
  // threads may ask at once. After a yes, every answer is yes.
  virtual bool MustStop(int64_t work) const = 0;

 protected:
  ~Stopper() = default;
};

// For a loop whose work within one tile can far exceed the size of its tensors.
class Watch {
 public:
  Watch(const Stopper* stopper = nullptr) : stopper_(stopper) {}  // Implicit.

  // Counts some work, of about a nanosecond a unit, and seldom does more.
  bool MustStop(int64_t work) {
    constexpr int64_t kInterval = int64_t{1} << 16;
    unreported_ += work + 1;
    if (unreported_ < kInterval) return false;
    if (stopper_ != nullptr && stopper_->MustStop(unreported_)) return true;
    unreported_ = 0;
    return false;
  }

 private:
  const Stopper* stopper_;
  int64_t unreported_ = 0;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_REFERENCE_WATCH_H_
