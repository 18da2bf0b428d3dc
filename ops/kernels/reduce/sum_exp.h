#ifndef WEEBILL_OPS_KERNELS_REDUCE_SUM_EXP_H_
#define WEEBILL_OPS_KERNELS_REDUCE_SUM_EXP_H_

#include "ops/kernels/elementwise/vector_math.h"
#include "ops/kernels/reduce/combiners.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {

// A long row is summed in parts, so that small terms are not lost.
inline constexpr int kTermsPerPart = 64 * kLanes;

// The sum of exp((x - largest) * beta), in every lane.
template <bool kStoresTerms>
HWY_INLINE Floats SumExp(const float* in, float* out, int64_t count,
                         Floats largest, Floats beta) {
  Floats total = Splat(0);
  int64_t i = 0;
  while (i + kLanes <= count) {
    const int64_t end = i + kTermsPerPart < count ? i + kTermsPerPart : count;
    Floats part = Splat(0);
    for (; i + kLanes <= end; i += kLanes) {
      const Floats term = ExpOfNonPositive((Load(in + i) - largest) * beta);
      if (kStoresTerms) Store(term, out + i);
      part = part + term;
    }
    total = total + part;
  }
  if (i < count) {
    const Floats term =
        ExpOfNonPositive((LoadUpTo(in + i, count - i) - largest) * beta);
    if (kStoresTerms) StoreUpTo(term, out + i, count - i);
    total = total + FillAfter(term, count - i, 0);
  }
  return Sum::OfLanes(total);
}

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();

#endif  // WEEBILL_OPS_KERNELS_REDUCE_SUM_EXP_H_
