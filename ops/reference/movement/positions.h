#ifndef WEEBILL_OPS_REFERENCE_MOVEMENT_POSITIONS_H_
#define WEEBILL_OPS_REFERENCE_MOVEMENT_POSITIONS_H_

#include <array>
#include <cstdint>

#include "ops/tensor.h"

namespace weebill::ops::reference {

// One number for each axis.
using PerAxis = std::array<int64_t, kMaxRank>;

// In elements.
inline PerAxis RowMajorStrides(Extents shape) {
  PerAxis strides = {};
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

// Steps to the next position in row-major order, and from the last to the
// first.
inline void Advance(Extents shape, PerAxis& position) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (++position[axis] < shape[axis]) return;
    position[axis] = 0;
  }
}

// The elements of an int32 or int64 tensor.
class Indices {
 public:
  explicit Indices(const Tensor& tensor)
      : data_(tensor.data), wide_(tensor.element() == ElementType::kInt64) {}

  int64_t operator[](int64_t i) const {
    return wide_ ? static_cast<const int64_t*>(data_)[i]
                 : static_cast<const int32_t*>(data_)[i];
  }

 private:
  const void* data_;
  bool wide_;
};

// Sets element `i` of an int16, int32 or int64 tensor.
inline void StoreIndex(int64_t index, const Tensor& tensor, int64_t i) {
  if (tensor.element() == ElementType::kInt64) {
    tensor.as<int64_t>()[i] = index;
  } else if (tensor.element() == ElementType::kInt32) {
    tensor.as<int32_t>()[i] = static_cast<int32_t>(index);
  } else {
    tensor.as<int16_t>()[i] = static_cast<int16_t>(index);
  }
}

// The error for an index that is not in first..extent-1.
inline absl::Status IndexOutside(int64_t index, int64_t extent,
                                 int64_t first = 0) {
  return Invalid("index ", index, " is outside an axis of extent ", extent,
                 "; it must be at least ", first, " and below ", extent);
}

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_MOVEMENT_POSITIONS_H_
