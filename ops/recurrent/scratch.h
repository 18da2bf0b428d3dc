#ifndef WEEBILL_OPS_RECURRENT_SCRATCH_H_
#define WEEBILL_OPS_RECURRENT_SCRATCH_H_

#include <cstddef>
#include <cstdint>

#include "ops/kernel.h"

namespace weebill::ops {

// Cuts a thread's scratch into aligned arrays. A copy starts where this one
// stands, so what a callee takes is free again when it returns.
class Scratch {
 public:
  explicit Scratch(void* start) : next_(static_cast<std::byte*>(start)) {}

  // What `Take<T>(count)` uses up.
  template <typename T>
  static size_t Bytes(int64_t count) {
    return (count * sizeof(T) + kScratchAlignment - 1) / kScratchAlignment *
           kScratchAlignment;
  }

  template <typename T>
  T* Take(int64_t count) {
    T* const array = reinterpret_cast<T*>(next_);
    next_ += Bytes<T>(count);
    return array;
  }

 private:
  std::byte* next_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_RECURRENT_SCRATCH_H_
