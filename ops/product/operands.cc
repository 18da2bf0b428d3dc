#include "ops/product/operands.h"

#include <utility>

#include "ops/elementwise/prepared_epilogue.h"
#include "ops/product/quantized/quantized_product.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

absl::Status CheckFloatOperands(const InferContext& in) {
  if (in.has_input(kProductInputScales) ||
      in.has_input(kProductInputZeroPoints)) {
    return Invalid(
        "the input is float32, so it takes no scales or zero points");
  }
  for (const int input : {kProductWeights, kProductBias}) {
    if (!in.has_input(input)) continue;
    WEEBILL_RETURN_IF_ERROR(in.ExpectElement(input, {ElementType::kFloat32}));
  }
  if (in.result().element != ElementType::kFloat32) {
    return Invalid("the result is ", graph::ElementName(in.result().element),
                   ", but a product of floats must be float32");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TensorTypes> InferProduct(InferContext& in, Shape output,
                                         int channel_axis, int scaled_axes) {
  if (in.has_input(kProductBias)) {
    WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kProductBias, 1));
    WEEBILL_RETURN_IF_ERROR(
        in.RequireEqual(in.shape(kProductBias)[0],
                        in.shape(kProductWeights)[channel_axis],
                        "the bias's length")
            .status());
  }
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(
      kProductInput,
      {ElementType::kFloat32, ElementType::kInt8, ElementType::kInt16}));
  WEEBILL_RETURN_IF_ERROR(
      IsFloatProduct(in)
          ? CheckFloatOperands(in)
          : CheckQuantizedOperands(in, channel_axis, scaled_axes));
  return TensorTypes{{in.result(), std::move(output)}};
}

absl::Status CheckConvShapes(InferContext& in, int groups) {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(2, 3));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kProductInput, 4));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kProductWeights, 4));
  const Shape& weights = in.shape(kProductWeights);
  if (!graph::IsStatic(weights)) {
    return Unsupported("the weights have the shape ", graph::ToString(weights),
                       ", but it must be static");
  }
  if (groups < 1 || weights[0].value() % groups != 0) {
    return Invalid("the group count is ", groups,
                   ", but must be positive and divide the ", weights[0].value(),
                   " output channels");
  }
  return in
      .RequireEqual(in.shape(kProductInput)[3], weights[3] * groups,
                    "the input's channel count")
      .status();
}

reference::FloatOperands FloatOperandsOf(const RunContext& in) {
  return {
      in.input(kProductInput).as<float>(),
      in.input(kProductWeights).as<float>(),
      in.has_input(kProductBias) ? in.input(kProductBias).as<float>() : nullptr,
      in.output().as<float>(), in.stopper};
}

KernelOr MakeReferenceProduct(const PrepareContext& in,
                              const Epilogue& epilogue,
                              std::function<void(const RunContext&)> loop) {
  WEEBILL_ASSIGN_OR_RETURN(
      PreparedEpilogue prepared,
      PreparedEpilogue::Make(epilogue, in, MicrokernelStages::kNone));
  return MakeSerialKernel([loop = std::move(loop),
                           after = std::move(prepared)](const RunContext& run) {
    loop(run);
    const int64_t channels = run.output().shape.back();
    after.Apply(run,
                {0, run.output().size() / channels, 0, channels, channels});
    return absl::OkStatus();
  });
}

}  // namespace weebill::ops
