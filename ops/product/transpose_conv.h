#ifndef WEEBILL_OPS_PRODUCT_TRANSPOSE_CONV_H_
#define WEEBILL_OPS_PRODUCT_TRANSPOSE_CONV_H_

#include "ops/operator.h"
#include "schema/ops/product_generated.h"

namespace weebill::ops {

// Spreads each pixel over a window of the output: pixel `i` and tap `t` meet at
// `i * stride + t * dilation - pad`. What falls outside the output is dropped.
//
// Its inputs are those of `Conv`. Dims: the output's height and width. A "same"
// pad is that of a convolution over the output.
struct TransposeConv {
  static constexpr std::string_view kName = "TransposeConv";
  static constexpr int kOwnInputs = 5;

  schema::TransposeConvT attrs;
  Epilogue epilogue;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_TRANSPOSE_CONV_H_
