#ifndef WEEBILL_MEMORY_PLANNER_H_
#define WEEBILL_MEMORY_PLANNER_H_

#include <cstddef>
#include <span>
#include <vector>

namespace weebill::memory {

// Bytes that are in use from one step to another, both included.
struct Lifetime {
  size_t bytes;
  int first;
  int last;
};

// The largest sum of bytes in use at one step. No plan is smaller.
size_t PeakLiveBytes(std::span<const Lifetime> blocks);

// Shares one arena between blocks whose lives do not overlap.
//
// The plan fixes only which blocks lie below which. It is tuned for the sizes
// that it is made with, but is right for any, and placing them is one pass.
// Blocks that it is given as empty go on top.
class ArenaPlan {
 public:
  ArenaPlan() = default;
  explicit ArenaPlan(std::span<const Lifetime> blocks);

  // Gives each block an aligned offset, and returns the arena's size. A size
  // that does not fit in `size_t` comes back as a huge one.
  size_t Place(std::span<const size_t> bytes, std::span<size_t> offsets) const;

 private:
  struct Entry {
    int block;
    int below_end;  // Its part of `below_` starts where the last one's ends.
  };

  std::vector<Entry> entries_;  // Lowest first.
  std::vector<int> below_;
};

}  // namespace weebill::memory

#endif  // WEEBILL_MEMORY_PLANNER_H_
