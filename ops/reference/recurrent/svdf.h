#ifndef WEEBILL_OPS_REFERENCE_RECURRENT_SVDF_H_
#define WEEBILL_OPS_REFERENCE_RECURRENT_SVDF_H_

#include <cstdint>

namespace weebill::ops::reference {

// One filter of an SVDF. It moves `past` on by the value `newest` into `next`,
// and returns the sum of that times the weights.
template <typename Sum, typename T>
Sum AdvanceFilter(const T* past, T newest, const T* weights, int64_t memory,
                  T* next) {
  Sum sum = 0;
  for (int64_t i = 0; i + 1 < memory; ++i) {
    next[i] = past[i + 1];
    sum += past[i + 1] * weights[i];
  }
  next[memory - 1] = newest;
  return sum + newest * weights[memory - 1];
}

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_RECURRENT_SVDF_H_
