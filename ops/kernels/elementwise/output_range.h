#ifndef WEEBILL_OPS_KERNELS_ELEMENTWISE_OUTPUT_RANGE_H_
#define WEEBILL_OPS_KERNELS_ELEMENTWISE_OUTPUT_RANGE_H_

#include <cstdint>
#include <limits>

namespace weebill::ops {

// What a microkernel does with a result as it stores it. A float is clamped,
// and NaN stays NaN. For int8 it is rounded with ties to even, moved by the
// zero point and then clamped, and NaN becomes `min`.
struct OutputRange {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
  int32_t zero_point = 0;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_ELEMENTWISE_OUTPUT_RANGE_H_
