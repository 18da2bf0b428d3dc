#ifndef WEEBILL_OPS_REFERENCE_ELEMENTWISE_INTERPOLATED_H_
#define WEEBILL_OPS_REFERENCE_ELEMENTWISE_INTERPOLATED_H_

// Functions of int16 as TFLite's integer kernels work them out: along straight
// lines between 513 knots. They may be many steps from the true value, but
// models are calibrated and judged with them.

#include <array>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "ops/tensor.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::ops::reference {

class InterpolatedTable {
 public:
  InterpolatedTable(absl::FunctionRef<float(float)> function,
                    const Encoding& input, float output_scale);
  // Where the function has no value, the table saturates.
  static InterpolatedTable Of(const schema::UnaryT& attrs,
                              const Encoding& input, float output_scale);

  // An argument outside int16 saturates.
  int16_t operator()(int64_t x) const;

 private:
  static constexpr int kSegments = 512;
  std::array<int16_t, kSegments + 1> knots_;
};

// TFLite's tanh has no such knots. It first moves its argument to a grid of
// 1/12288, by a multiplier of 15 bits.
class GridTanh {
 public:
  GridTanh(float input_scale, float output_scale);
  int16_t operator()(int64_t x) const;

 private:
  int64_t multiplier_;
  int shift_ = 0;
  double output_scale_;
};

// Whether `beta` is positive, and the result is int16 in steps of about 2^-15.
bool SuitsInterpolatedSoftmax(float beta, const Encoding& result);
// Along the last axis.
void InterpolatedSoftmax(float beta, const Tensor& input, const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_ELEMENTWISE_INTERPOLATED_H_
