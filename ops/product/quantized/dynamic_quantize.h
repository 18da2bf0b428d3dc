#ifndef WEEBILL_OPS_PRODUCT_QUANTIZED_DYNAMIC_QUANTIZE_H_
#define WEEBILL_OPS_PRODUCT_QUANTIZED_DYNAMIC_QUANTIZE_H_

#include "ops/kernels/int8/dynamic_range.h"
#include "ops/operator.h"
#include "ops/reference/quantized/dynamic_quantize.h"
#include "schema/ops/quantized_generated.h"

namespace weebill::ops {

// Quantizes floats by the range that they turn out to have.
//
// Outputs: plain int8 of the input's shape, then float32 scales and int32 zero
// points, both with the shape of the axes before `axis`.
struct DynamicQuantize {
  static constexpr std::string_view kName = "DynamicQuantize";

  schema::DynamicQuantizeT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// By the reference loop, if `loops` is null.
reference::RowQuantization QuantizeRowWith(const DynamicRangeKernel* loops,
                                           const float* values, int64_t count,
                                           bool symmetric, int8_t* output);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_QUANTIZED_DYNAMIC_QUANTIZE_H_
