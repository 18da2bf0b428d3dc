#ifndef WEEBILL_OPS_RECURRENT_INTEGER_STEP_PRODUCT_H_
#define WEEBILL_OPS_RECURRENT_INTEGER_STEP_PRODUCT_H_

#include <cstdint>
#include <string_view>

#include "ops/kernels/int8/gemm.h"
#include "ops/operator.h"
#include "ops/recurrent/scratch.h"

namespace weebill::ops {

// The exact product of a few int8 rows with int8 weights [channels, depth],
// which a recurrent operator takes at each step. It keeps the weights.
class IntegerStepProduct {
 public:
  // The weights must be a constant matrix with no zero point.
  static absl::Status CheckWeights(const InferContext& in, int weights);
  static absl::StatusOr<IntegerStepProduct> Make(const PrepareContext& in,
                                                 int weights,
                                                 int32_t input_zero_point);

  std::string_view name() const;
  size_t ScratchBytes(int64_t rows) const;
  // From [rows, depth] to [rows, channels].
  void Multiply(int64_t rows, const int8_t* input, int32_t* sums,
                Scratch scratch) const;

 private:
  int64_t channels_ = 0;
  int64_t depth_ = 0;
  const Int8GemmKernel* kernel_ = nullptr;  // Null for the reference loop.
  Constant weights_;
  Constant offsets_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_RECURRENT_INTEGER_STEP_PRODUCT_H_
