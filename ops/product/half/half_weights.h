#ifndef WEEBILL_OPS_PRODUCT_HALF_HALF_WEIGHTS_H_
#define WEEBILL_OPS_PRODUCT_HALF_HALF_WEIGHTS_H_

#include <cstdint>

#include "ops/kernels/half/half_gemm.h"
#include "ops/operator.h"

namespace weebill::ops {

// A product's constant float weights, as one matrix that is not empty.
struct HalfMatrix {
  int64_t panels() const {
    return (channels + kHalfPanelWidth - 1) / kHalfPanelWidth;
  }

  int64_t channels;
  int64_t depth;
  // Whether the source is [channels, depth], or else [depth, channels].
  bool channels_first;
};

// Whether the largest weight is a normal fp16 number. None then moves by more
// than 2^-11 of that one.
bool WeightsFitHalf(const PrepareContext& in);

// Makes `HalfGemm::weights`.
absl::StatusOr<Constant> PackHalfWeights(const PrepareContext& in,
                                         const HalfGemmKernel& kernel,
                                         const HalfMatrix& matrix);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_HALF_HALF_WEIGHTS_H_
