#ifndef WEEBILL_SCHEDULER_FLOAT_MODE_H_
#define WEEBILL_SCHEDULER_FLOAT_MODE_H_

#include <cstdint>

namespace weebill::scheduler {

// While it lives, this thread flushes denormals to zero, which can be a hundred
// times faster, rounds to nearest, and traps on nothing.
class ScopedFloatMode {
 public:
  ScopedFloatMode();
  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ScopedFloatMode& operator=(const ScopedFloatMode&) = delete;
  ~ScopedFloatMode();

 private:
  uint64_t saved_;
};

}  // namespace weebill::scheduler

#endif  // WEEBILL_SCHEDULER_FLOAT_MODE_H_
