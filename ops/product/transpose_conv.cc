#include "ops/product/transpose_conv.h"

#include "ops/left_out.h"
#include "ops/product/bind_shapes.h"
#include "ops/product/float/prepare.h"
#include "ops/product/operands.h"
#include "ops/product/quantized/quantized_product.h"
#include "ops/window.h"

namespace weebill::ops {
namespace {

absl::Status CheckAxis(InferContext& in, const schema::Window& window,
                       int index, std::string_view axis) {
  const Dim& output = in.dims()[index - 1];
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(output, 0, "the output's " + std::string(axis)));
  const int64_t taps = in.shape(kProductWeights)[index].value();
  return WindowOutput(window, output, taps, axis).status();
}

}  // namespace

absl::StatusOr<TensorTypes> TransposeConv::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(CheckConvShapes(in, attrs.groups));
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(2));
  WEEBILL_RETURN_IF_ERROR(CheckAxis(in, attrs.height, 1, "height"));
  WEEBILL_RETURN_IF_ERROR(CheckAxis(in, attrs.width, 2, "width"));
  return InferProduct(in,
                      {in.shape(kProductInput)[0], in.dims()[0], in.dims()[1],
                       in.shape(kProductWeights)[0]},
                      /*channel_axis=*/0);
}

KernelOr TransposeConv::Prepare(const PrepareContext& in) const {
  if (!IsFloatProduct(in)) {
    return kKeepsQuantized ? PrepareQuantized(*this, in)
                           : LeftOut("integer products");
  }
  if (!kKeepsFloats) return LeftOut("float products");
  // The kernel lists the filter's taps, which only a constant keeps in bounds.
  if (!in.wants_reference() && HasWeights(in) &&
      in.constant(kProductWeights) != nullptr) {
    return PrepareFloatTransposeConv(*this, in);
  }
  return MakeReferenceProduct(in, epilogue, [attrs = attrs](const auto& run) {
    reference::FloatConv(BindShape(attrs, run), /*transposed=*/true,
                         FloatOperandsOf(run));
  });
}

}  // namespace weebill::ops
