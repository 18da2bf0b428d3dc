// Products of 8-bit operands. Those that end in real numbers are written as
// float products between conversions, which `FoldQuantization` turns into one
// node.

#include <utility>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/image/product.h"
#include "formats/onnx/lowerings/quantized/grids.h"
#include "ops/product/quantized/quantized_product.h"

namespace weebill::formats::onnx {
namespace {

using schema::BinaryFunction;

// An int32 bias counts steps of the two operands' scales.
Term DequantizedBias(const LowerContext& op, int i) {
  if (!op.has_input(i)) return kNoValue;
  const Arithmetic math = op.math();
  return math.Apply(
      BinaryFunction::kMultiply, math.Cast(op.input(i), ElementType::kFloat32),
      math.Apply(BinaryFunction::kMultiply, op.input(1), op.input(4)));
}

absl::Status LowerQLinearConv(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId x, DequantizedInput(op, 0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId weights, DequantizedInput(op, 3, 0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId bias, DequantizedBias(op, 8));
  return SetQuantizedOutput(op, AddConv(op, {x, weights, bias}), 6);
}

absl::Status LowerQLinearMatMul(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId a, DequantizedInput(op, 0, -2));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId b, DequantizedInput(op, 3, -1));
  return SetQuantizedOutput(op, AddMatMul(op.builder(), {a, b}), 6);
}

absl::Status LowerQGemm(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(3, 2));
  const ops::MatMul matmul = {
      {.transpose_a = op.Flag("transA"), .transpose_b = op.Flag("transB")}};
  WEEBILL_ASSIGN_OR_RETURN(const ValueId a, DequantizedInput(op, 0));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId b,
      DequantizedInput(op, 3, matmul.attrs.transpose_b ? 0 : 1));
  const Arithmetic math = op.math();
  Term sums = op.builder().Add(matmul, {a, b});
  if (op.has_input(6)) {
    sums = math.Apply(BinaryFunction::kAdd, sums, DequantizedBias(op, 6));
  }
  if (const float alpha = op.Float("alpha", 1); alpha != 1) {
    sums = math.Apply(BinaryFunction::kMultiply, sums, math.Scalar(alpha));
  }
  return op.has_input(7) ? SetQuantizedOutput(op, sums, 7) : op.SetOutput(sums);
}

// One side of a product whose sums are wanted as they are.
struct IntegerSide {
  ValueId stored;
  ValueId zero_point;  // It may be left out.
  int axis;            // For several zero points. It may count from the end.
};

absl::Status CheckSide(const ops::GraphBuilder& builder,
                       const IntegerSide& side) {
  const TensorType type = builder.type(side.stored);
  if (!HoldsBytes(type)) {
    return Invalid("an operand is ", ToString(type),
                   ", but must be int8 or uint8");
  }
  if (side.zero_point == kNoValue ||
      ElementOf(builder, side.zero_point) == type.element) {
    return absl::OkStatus();
  }
  return Invalid("a zero point is ", ToString(builder.type(side.zero_point)),
                 ", but its operand is ", ToString(type));
}

// An int32 scalar, for the operand once that is int8.
Term IntegerZeroPoint(const LowerContext& op, ValueId zero_point) {
  if (const auto source = DynamicZeroPointBehind(op, zero_point))
    return *source;
  ops::GraphBuilder& builder = op.builder();
  return op.math().Cast(AddStoredAs(builder, Reshaped(builder, zero_point, {}),
                                    {ElementType::kInt8}),
                        ElementType::kInt32);
}

// The operand less its zero points, in int16.
Term Centred(const LowerContext& op, const IntegerSide& side) {
  const Arithmetic math = op.math();
  Term wide = math.Cast(side.stored, ElementType::kInt16);
  if (side.zero_point == kNoValue) return wide;
  ops::GraphBuilder& builder = op.builder();
  Shape shape = builder.shape(side.zero_point);
  if (ElementCount(shape) == 1) {
    shape.clear();
  } else if (shape.size() == 1) {
    const int rank = builder.rank(side.stored);
    WEEBILL_ASSIGN_OR_RETURN(const int axis,
                             graph::ResolveAxis(side.axis, rank));
    shape.resize(rank - axis, 1);
  }
  return math.Apply(BinaryFunction::kSubtract, wide,
                    math.Cast(Reshaped(builder, side.zero_point, shape),
                              ElementType::kInt16));
}

// The inputs of a product with an int32 result.
absl::StatusOr<ValueIds> IntegerOperands(const LowerContext& op,
                                         const IntegerSide& a,
                                         const IntegerSide& b) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_RETURN_IF_ERROR(CheckSide(builder, a));
  WEEBILL_RETURN_IF_ERROR(CheckSide(builder, b));
  const Term weights =
      AddOnConstantGrid(builder, b.stored, {kNoValue, b.zero_point, b.axis});
  ValueIds inputs(2);
  if (!weights.ok() || (a.zero_point != kNoValue &&
                        ElementCount(builder.shape(a.zero_point)) != 1)) {
    // Only the plain loops take these.
    WEEBILL_ASSIGN_OR_RETURN(inputs[0], Centred(op, a));
    WEEBILL_ASSIGN_OR_RETURN(inputs[1], Centred(op, b));
    return inputs;
  }
  inputs[1] = *weights;
  if (a.zero_point == kNoValue || builder.constant(a.zero_point)) {
    WEEBILL_ASSIGN_OR_RETURN(
        inputs[0],
        AddOnConstantGrid(builder, a.stored, {kNoValue, a.zero_point}));
    return inputs;
  }
  inputs.resize(ops::kProductInputZeroPoints + 1, kNoValue);
  WEEBILL_ASSIGN_OR_RETURN(
      inputs[0], AddStoredAs(builder, a.stored, {ElementType::kInt8}));
  WEEBILL_ASSIGN_OR_RETURN(inputs[ops::kProductInputScales],
                           op.math().Scalar(1));
  WEEBILL_ASSIGN_OR_RETURN(inputs[ops::kProductInputZeroPoints],
                           IntegerZeroPoint(op, a.zero_point));
  return inputs;
}

absl::Status LowerConvInteger(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(ValueIds inputs,
                           IntegerOperands(op, {op.input(0), op.input(2), 1},
                                           {op.input(1), op.input(3), 0}));
  return op.SetOutput(
      AddConv(op, std::move(inputs), Encoding{ElementType::kInt32}));
}

Term AddIntegerMatMul(const LowerContext& op, ValueId a, ValueId a_zero_point,
                      ValueId b_zero_point) {
  WEEBILL_ASSIGN_OR_RETURN(ValueIds inputs,
                           IntegerOperands(op, {a, a_zero_point, -2},
                                           {op.input(1), b_zero_point, -1}));
  return AddMatMul(op.builder(), std::move(inputs),
                   Encoding{ElementType::kInt32});
}

absl::Status LowerMatMulInteger(LowerContext& op) {
  return op.SetOutput(
      AddIntegerMatMul(op, op.input(0), op.input(2), op.input(3)));
}

// The nodes that ONNX Runtime's optimizer made these two operators from.
absl::Status SetScaledSums(LowerContext& op, const Term& sums, ValueId a_scale,
                           ValueId b_scale, ValueId bias) {
  const Arithmetic math = op.math();
  const Term scaled = math.Apply(
      BinaryFunction::kMultiply, math.Cast(sums, ElementType::kFloat32),
      math.Apply(BinaryFunction::kMultiply, a_scale, b_scale));
  return op.SetOutput(bias == kNoValue
                          ? scaled
                          : math.Apply(BinaryFunction::kAdd, scaled, bias));
}

absl::Status LowerMatMulIntegerToFloat(LowerContext& op) {
  return SetScaledSums(
      op, AddIntegerMatMul(op, op.input(0), op.input(4), op.input(5)),
      op.input(2), op.input(3), op.input(6));
}

absl::Status LowerDynamicQuantizeMatMul(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds a,
                           AddDynamicQuantize(op.builder(), op.input(0)));
  return SetScaledSums(op, AddIntegerMatMul(op, a[0], a[2], op.input(3)), a[1],
                       op.input(2), op.input(4));
}

constexpr DocText kIntegerProductNote =
    "The tuned kernels need a constant zero point for the weights.";

constexpr Lowering kQuantizedProductRows[] = {
    {"ConvInteger",
     LowerConvInteger,
     {10},
     {2, 2},
     kConvAttributes,
     kIntegerProductNote},
    {"MatMulInteger",
     LowerMatMulInteger,
     {10},
     {2, 2},
     {},
     kIntegerProductNote},
    {"QLinearConv", LowerQLinearConv, {10}, {8, 1}, kConvAttributes},
    {"QLinearMatMul", LowerQLinearMatMul, {10}, {8}},
    {"com.microsoft.DynamicQuantizeMatMul",
     LowerDynamicQuantizeMatMul,
     {1, 1},
     {3, 2}},
    {"com.microsoft.MatMulIntegerToFloat",
     LowerMatMulIntegerToFloat,
     {1, 1},
     {4, 3}},
    {"com.microsoft.QGemm", LowerQGemm, {1, 1}, {6, 3}, "alpha transA transB"},
};

}  // namespace

std::span<const Lowering> QuantizedProductLowerings() {
  return kQuantizedProductRows;
}

}  // namespace weebill::formats::onnx
