#include "formats/tflite/lowerings/recurrent/parts.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "ops/movement/concat.h"
#include "ops/product/quantized/add_product.h"

namespace weebill::formats::tflite {
namespace {

absl::Status CheckAlike(const LowerContext& op, std::span<const int> inputs) {
  for (const int i : inputs) {
    WEEBILL_RETURN_IF_ERROR(op.ExpectRank(i, 1, 2));
    const TensorType& type = op.type(i);
    const TensorType& first = op.type(inputs[0]);
    if (!graph::IsStatic(type.shape) || type.shape != first.shape ||
        type.element != first.element ||
        type.quantized() != first.quantized()) {
      return Invalid("input ", i, " is ", ToString(type), ", but must have a ",
                     "static shape, and be like input ", inputs[0],
                     ", which is ", ToString(first));
    }
  }
  return absl::OkStatus();
}

absl::Status AppendRowScales(const TensorType& type, int input,
                             graph::Quantization& stacked) {
  const graph::Quantization& own = *type.quantization;
  const bool by_rows = own.axis == 0 && own.block_size == 0;
  for (int64_t row = 0; row < type.shape[0].value(); ++row) {
    const size_t pair = by_rows ? row % own.scales.size() : 0;
    if ((!by_rows && !own.per_tensor()) || own.zero_points[pair] != 0) {
      return Unsupported("input ", input, " must have a zero point of 0, and ",
                         "one scale or one for each row");
    }
    stacked.scales.push_back(own.scales[pair]);
    stacked.zero_points.push_back(0);
  }
  return absl::OkStatus();
}

absl::StatusOr<ValueId> StackQuantized(const LowerContext& op,
                                       std::span<const int> inputs) {
  ops::GraphBuilder& builder = op.builder();
  TensorType type = op.type(inputs[0]);
  const auto quantization = std::make_shared<graph::Quantization>();
  std::vector<graph::Constant> parts;
  for (const int i : inputs) {
    const std::optional<graph::Constant> part = builder.constant(op.input(i));
    if (!part || part->bytes == 0 || type.element == ElementType::kInt4) {
      return Unsupported("input ", i,
                         " is quantized, so it must be a constant ",
                         "that is not empty, of 8 or 16 bits");
    }
    parts.push_back(*part);
    WEEBILL_RETURN_IF_ERROR(AppendRowScales(op.type(i), i, *quantization));
  }
  const auto join = [&](void* block) {
    auto* next = static_cast<std::byte*>(block);
    for (const graph::Constant& part : parts) {
      next = std::ranges::copy(part.as<std::byte>(), next).out;
    }
  };
  WEEBILL_ASSIGN_OR_RETURN(
      graph::Constant stack,
      builder.module().NewConstant(parts.size() * parts[0].bytes, join));
  type.shape[0] *= std::ssize(parts);
  type.quantization = quantization;
  return builder.AddConstant(std::move(type), std::move(stack));
}

}  // namespace

absl::StatusOr<schema::CellActivation> CellActivationOf(
    fb::ActivationFunctionType activation) {
  using enum fb::ActivationFunctionType;
  constexpr auto kClamp = schema::CellFunction::kClamp;
  using schema::CellActivation;
  if (activation == TANH)
    return CellActivation(schema::CellFunction::kTanh, 0, 0);
  if (activation == NONE) return CellActivation(kClamp, -INFINITY, INFINITY);
  if (activation == RELU) return CellActivation(kClamp, 0, INFINITY);
  if (activation == RELU_N1_TO_1) return CellActivation(kClamp, -1, 1);
  if (activation == RELU6) return CellActivation(kClamp, 0, 6);
  return Unsupported("the activation is number ", static_cast<int>(activation),
                     ", but must be NONE, RELU, RELU_N1_TO_1, RELU6 or TANH");
}

absl::Status CheckOneScaleEach(const LowerContext& op) {
  for (int i = 0; i < op.input_count(); ++i) {
    if (!op.has_input(i)) continue;
    const TensorType& type = op.type(i);
    if (type.quantized() && !type.quantization->per_tensor()) {
      return Unsupported("input ", i, " has ", type.quantization->scales.size(),
                         " scales, but must have one");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<ValueId> StackedInputs(const LowerContext& op,
                                      std::span<const int> inputs) {
  WEEBILL_RETURN_IF_ERROR(CheckAlike(op, inputs));
  if (op.type(inputs[0]).quantized()) return StackQuantized(op, inputs);
  ValueIds parts;
  for (const int i : inputs) parts.push_back(op.input(i));
  return ops::AddConcat(op.builder(), parts, 0);
}

absl::StatusOr<ValueId> AsFloats(ops::GraphBuilder& builder, ValueId weights) {
  if (!builder.type(weights).quantized()) return weights;
  return Arithmetic(builder).ToFloat(weights);
}

absl::StatusOr<ValueId> AddInputProduct(ops::GraphBuilder& builder,
                                        ValueId input, ValueId weights,
                                        ValueId bias, bool asymmetric) {
  ops::MatMul product;
  product.attrs.transpose_b = true;
  const bool is_float = ElementOf(builder, input) == ElementType::kFloat32;
  return ops::AddProduct(builder, product, {input, weights, bias},
                         {.result = Encoding{is_float ? ElementType::kFloat32
                                                      : ElementType::kInt32}},
                         asymmetric ? ops::DynamicRange::kAsymmetric
                                    : ops::DynamicRange::kSymmetric);
}

absl::StatusOr<ValueId> AddAuxiliaryDrive(ops::GraphBuilder& builder,
                                          const Direction& direction,
                                          ValueId drive, ValueId weights,
                                          bool asymmetric) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId second,
                           AddInputProduct(builder, direction.auxiliary,
                                           weights, kNoValue, asymmetric));
  for (int axis = 0; axis < builder.rank(drive); ++axis) {
    WEEBILL_RETURN_IF_ERROR(builder.RequireEqual(
        ExtentOf(builder, second, axis), ExtentOf(builder, drive, axis),
        "an extent of the auxiliary input's product"));
  }
  return Arithmetic(builder).Apply(schema::BinaryFunction::kAdd, drive, second);
}

absl::StatusOr<ValueId> StateInput(LowerContext& op, const Direction& direction,
                                   int i, const Dim& size) {
  const int batch_axis = direction.order.time_major() ? 1 : 0;
  return op.ReadState(i, ExtentOf(op.builder(), direction.input, batch_axis),
                      size);
}

}  // namespace weebill::formats::tflite
