#ifndef WEEBILL_OPS_KERNELS_TRANSFORMER_FOR_EACH_VECTOR_H_
#define WEEBILL_OPS_KERNELS_TRANSFORMER_FOR_EACH_VECTOR_H_

#include "ops/kernels/elementwise/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {

// Calls `visit(index, lanes)` along a row. In the main loop the number of lanes
// is a constant, so the functions that end in `UpTo` cost nothing there.
template <typename Visit>
HWY_INLINE HWY_FLATTEN void ForEachVector(int64_t count, Visit visit) {
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) visit(i, kLanes);
  if (i < count) visit(i, count - i);
}

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();

#endif  // WEEBILL_OPS_KERNELS_TRANSFORMER_FOR_EACH_VECTOR_H_
