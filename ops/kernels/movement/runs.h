#ifndef WEEBILL_OPS_KERNELS_MOVEMENT_RUNS_H_
#define WEEBILL_OPS_KERNELS_MOVEMENT_RUNS_H_

// Copies and fills of runs of bytes, which are often too short to be worth a
// call to `memcpy` each.

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weebill::ops {

// Longer runs go to `memcpy`.
inline constexpr int64_t kShortRunBytes = 256;

// Copies exactly `kBytes`.
template <int kBytes>
struct ExactRun {
  void operator()(const std::byte* from, std::byte* to, int64_t) const {
    std::memcpy(to, from, kBytes);
  }
};

// Copies between `kBytes` and twice as many, as two pieces that overlap.
template <int kBytes>
struct OverlappedRun {
  void operator()(const std::byte* from, std::byte* to, int64_t bytes) const {
    std::memcpy(to, from, kBytes);
    std::memcpy(to + bytes - kBytes, from + bytes - kBytes, kBytes);
  }
};

// Copies 32 bytes or more.
struct LongRun {
  void operator()(const std::byte* from, std::byte* to, int64_t bytes) const {
    if (bytes > kShortRunBytes) {
      std::memcpy(to, from, bytes);
      return;
    }
    const int64_t last = bytes - 32;
    for (int64_t i = 0; i < last; i += 32) std::memcpy(to + i, from + i, 32);
    std::memcpy(to + last, from + last, 32);
  }
};

// Calls `loop` with the copier above that suits runs of `bytes`, at least 1.
template <typename Loop>
auto WithRunCopier(int64_t bytes, const Loop& loop) {
  if (bytes >= 32) return loop(LongRun());
  if (bytes > 16) return loop(OverlappedRun<16>());
  if (bytes >= 8) return loop(OverlappedRun<8>());
  if (bytes > 4) return loop(OverlappedRun<4>());
  if (bytes == 4) return loop(ExactRun<4>());
  if (bytes > 1) return loop(OverlappedRun<2>());
  return loop(ExactRun<1>());
}

// One loop of a copy. Strides are in bytes, and may be zero or negative.
struct CopyAxis {
  int64_t extent = 1;
  int64_t from_stride = 0;
  int64_t to_stride = 0;
};

// Copies `run_bytes` for each index of two nested loops.
void CopyRuns(const std::byte* from, std::byte* to, int64_t run_bytes,
              CopyAxis inner, CopyAxis outer = {});

// Writes one element over and over.
class Filler {
 public:
  // `element_bytes` is 1, 2, 4 or 8.
  Filler(const void* element, int64_t element_bytes);

  // `bytes` is a whole number of elements.
  void Fill(std::byte* to, int64_t bytes) const;

 private:
  uint64_t pattern_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_MOVEMENT_RUNS_H_
