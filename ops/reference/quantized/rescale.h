#ifndef WEEBILL_OPS_REFERENCE_QUANTIZED_RESCALE_H_
#define WEEBILL_OPS_REFERENCE_QUANTIZED_RESCALE_H_

// TOSA's exact integer arithmetic. Where the specification calls a result
// unpredictable, arithmetic wraps around.

#include <cstdint>

#include "ops/tensor.h"
#include "schema/ops/fixed_point_generated.h"

namespace weebill::ops::reference {

// See `schema::Rescale`.
inline int32_t ApplyScale(int64_t value, int32_t multiplier, int shift,
                          bool double_round) {
  int64_t rounding = int64_t{1} << (shift - 1);
  if (double_round && shift > 31) rounding += value < 0 ? -(1 << 30) : 1 << 30;
  const uint64_t sum = static_cast<uint64_t>(value) * multiplier + rounding;
  return static_cast<int32_t>(static_cast<int64_t>(sum) >> shift);
}

// Of one input, in the given place along the last axis.
int32_t Rescaled(const schema::RescaleT& attrs, int64_t input, int64_t channel);

void Rescale(const schema::RescaleT& attrs, const Tensor& input,
             const Tensor& output);
void LookUp(const schema::LookUpT& attrs, const Tensor& input,
            const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_QUANTIZED_RESCALE_H_
