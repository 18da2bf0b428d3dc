#include "ops/product/conv.h"

#include "ops/left_out.h"
#include "ops/product/bind_shapes.h"
#include "ops/product/float/prepare.h"
#include "ops/product/half/half_product.h"
#include "ops/product/operands.h"
#include "ops/product/quantized/quantized_product.h"
#include "ops/window.h"

namespace weebill::ops {

absl::StatusOr<TensorTypes> Conv::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(0));
  WEEBILL_RETURN_IF_ERROR(CheckConvShapes(in, attrs.groups));
  const Shape& image = in.shape(kProductInput);
  const Shape& weights = in.shape(kProductWeights);
  WEEBILL_ASSIGN_OR_RETURN(
      const Dim height,
      WindowOutput(attrs.height, image[1], weights[1].value(), "height"));
  WEEBILL_ASSIGN_OR_RETURN(
      const Dim width,
      WindowOutput(attrs.width, image[2], weights[2].value(), "width"));
  return InferProduct(in, {image[0], height, width, weights[0]},
                      /*channel_axis=*/0);
}

KernelOr Conv::Prepare(const PrepareContext& in) const {
  if (!IsFloatProduct(in)) {
    return kKeepsQuantized ? PrepareQuantized(*this, in)
                           : LeftOut("integer products");
  }
  if (!kKeepsFloats) return LeftOut("float products");
  if (SuitsHalf(*this, in)) return PrepareHalf(*this, in);
  if (!in.wants_reference() && HasWeights(in)) {
    return PrepareFloatConv(*this, in);
  }
  return MakeReferenceProduct(in, epilogue, [attrs = attrs](const auto& run) {
    reference::FloatConv(BindShape(attrs, run), /*transposed=*/false,
                         FloatOperandsOf(run));
  });
}

}  // namespace weebill::ops
