#include "ops/product/operands.h"
#include "ops/product/quantized/quantized_product.h"

namespace weebill::ops {
namespace {

using enum ElementType;

absl::Status ExpectOneScale(const Encoding& encoding, std::string_view what) {
  if (!encoding.quantized() || encoding.quantization->per_tensor())
    return absl::OkStatus();
  return Invalid("the ", what, " has ", encoding.quantization->scales.size(),
                 " scales, but must have one");
}

absl::Status CheckResult(const InferContext& in) {
  const Encoding& result = in.result();
  if (result.element == kFloat32) return absl::OkStatus();
  const bool long_sums =
      result.element == kInt64 && in.type(kProductInput).element == kInt16;
  if ((result.element == kInt32 || long_sums) && !result.quantized())
    return absl::OkStatus();
  if (result.element != kInt8 && result.element != kInt16) {
    return Invalid("the result is ", graph::ElementName(result.element),
                   ", but must be int8, int16, float32, plain int32, or for an "
                   "int16 input plain int64");
  }
  if (!result.quantized() || !in.type(kProductInput).quantized() ||
      !in.type(kProductWeights).quantized()) {
    return Invalid(
        "for a result of ", graph::ElementName(result.element),
        ", the input, the weights and the result must each have a scale");
  }
  return ExpectOneScale(result, "result");
}

absl::Status CheckWeights(const InferContext& in, int channel_axis) {
  WEEBILL_RETURN_IF_ERROR(
      in.ExpectElement(kProductWeights, {kInt8, kInt4, kInt16}));
  const TensorType& weights = in.type(kProductWeights);
  if (!weights.quantized() || weights.quantization->per_tensor())
    return absl::OkStatus();
  if (weights.quantization->block_size == 0) {
    if (weights.quantization->axis == channel_axis) return absl::OkStatus();
    return Invalid("the weights have scales along axis ",
                   weights.quantization->axis,
                   ", but may have them only along the output channels, axis ",
                   channel_axis);
  }
  const bool float_bias =
      !in.has_input(kProductBias) || in.type(kProductBias).element == kFloat32;
  if (weights.rank() != 2 || channel_axis != 0 ||
      in.result().element != kFloat32 || !float_bias) {
    return Unsupported(
        "the weights have scales in blocks, which need the shape "
        "[columns, depth], a float32 result and no integer bias");
  }
  return absl::OkStatus();
}

absl::Status CheckBias(const InferContext& in) {
  if (!in.has_input(kProductBias)) return absl::OkStatus();
  if (in.result().element == kFloat32)
    return in.ExpectElement(kProductBias, {kFloat32, kInt32});
  if (in.type(kProductInput).element == kInt16) {
    return in.ExpectElement(kProductBias, {kInt32, kInt64});
  }
  return in.ExpectElement(kProductBias, {kInt32});
}

absl::Status CheckInputScales(InferContext& in, int scaled_axes) {
  if (!in.has_input(kProductInputScales) &&
      !in.has_input(kProductInputZeroPoints)) {
    return absl::OkStatus();
  }
  if (!in.has_input(kProductInputScales) ||
      !in.has_input(kProductInputZeroPoints) ||
      in.type(kProductInput).quantized() || in.result().quantized()) {
    return Invalid(
        "the input's scales and zero points must come together, with an "
        "input that has none of its own, and a float32 or int32 result");
  }
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(kProductInput, {kInt8}));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(kProductInputScales, {kFloat32}));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(kProductInputZeroPoints, {kInt32}));
  const int rank = in.rank(kProductInputScales) == 0 ? 0 : scaled_axes;
  for (const int input : {kProductInputScales, kProductInputZeroPoints}) {
    WEEBILL_RETURN_IF_ERROR(in.ExpectRank(input, rank));
    for (int axis = 0; axis < rank; ++axis) {
      WEEBILL_RETURN_IF_ERROR(in.RequireEqual(in.shape(input)[axis],
                                              in.shape(kProductInput)[axis],
                                              "an extent of the input's scales")
                                  .status());
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckQuantizedOperands(InferContext& in, int channel_axis,
                                    int scaled_axes) {
  WEEBILL_RETURN_IF_ERROR(ExpectOneScale(in.type(kProductInput), "input"));
  WEEBILL_RETURN_IF_ERROR(CheckWeights(in, channel_axis));
  WEEBILL_RETURN_IF_ERROR(CheckResult(in));
  WEEBILL_RETURN_IF_ERROR(CheckBias(in));
  return CheckInputScales(in, scaled_axes);
}

}  // namespace weebill::ops
