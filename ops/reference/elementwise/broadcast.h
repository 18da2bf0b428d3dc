#ifndef WEEBILL_OPS_REFERENCE_ELEMENTWISE_BROADCAST_H_
#define WEEBILL_OPS_REFERENCE_ELEMENTWISE_BROADCAST_H_

#include <array>
#include <cstdint>

#include "ops/tensor.h"

namespace weebill::ops::reference {

// Follows the elements of a tensor of the shape `whole` in row-major order, and
// gives their places in one of the shape `part`, which broadcasts to it.
class BroadcastCursor {
 public:
  BroadcastCursor(Extents part, Extents whole) : whole_(whole) {
    int64_t stride = 1;
    for (size_t back = 1; back <= part.size(); ++back) {
      const int64_t extent = part[part.size() - back];
      strides_[whole.size() - back] = extent == 1 ? 0 : stride;
      stride *= extent;
    }
  }

  // The place of the current element; then moves on.
  int64_t Next() {
    const int64_t current = offset_;
    for (int axis = static_cast<int>(whole_.size()) - 1; axis >= 0; --axis) {
      offset_ += strides_[axis];
      if (++index_[axis] < whole_[axis]) break;
      offset_ -= strides_[axis] * index_[axis];
      index_[axis] = 0;
    }
    return current;
  }

 private:
  Extents whole_;
  std::array<int64_t, kMaxRank> strides_ = {};
  std::array<int64_t, kMaxRank> index_ = {};
  int64_t offset_ = 0;
};

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_ELEMENTWISE_BROADCAST_H_
