#ifndef WEEBILL_OPS_PRODUCT_CONV_H_
#define WEEBILL_OPS_PRODUCT_CONV_H_

#include "ops/operator.h"
#include "schema/ops/product_generated.h"

namespace weebill::ops {

struct HalfGemmKernel;

// Slides filters over images.
//
// Inputs: images [batch, height, width, channels]; weights of the static shape
// [output channels, filter height, filter width, channels / groups]; and an
// optional bias [output channels]. With as many groups as channels, it is a
// depthwise convolution. For integer operands, see `quantized_product.h`.
struct Conv {
  static constexpr std::string_view kName = "Conv";
  static constexpr int kOwnInputs = 5;

  schema::ConvT attrs;
  Epilogue epilogue;
  // Set by a pass at load, if the app allows fp16 arithmetic.
  const HalfGemmKernel* half_gemm = nullptr;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_CONV_H_
