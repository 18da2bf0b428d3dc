// Integer arithmetic, which TOSA defines to the bit.

#include <utility>

#include "formats/tosa/lowering.h"
#include "formats/tosa/lowerings/convolution.h"
#include "formats/tosa/lowerings/integer/relabel.h"
#include "formats/tosa/windows.h"
#include "ops/fixed_point/look_up.h"
#include "ops/fixed_point/rescale.h"
#include "ops/image/pool.h"
#include "ops/product/matmul.h"

namespace weebill::formats::tosa {
namespace {

using schema::BinaryFunction;

// The type of the same size that has no sign.
ElementType UnsignedElement(ElementType element) {
  if (element == ElementType::kInt8) return ElementType::kUint8;
  return element == ElementType::kInt16 ? ElementType::kUint16
                                        : ElementType::kUint32;
}

// Sets the bounds to all that the result holds, with or without a sign.
Term AddRescale(const LowerContext& op, schema::RescaleT attrs, const Term& x,
                ElementType result, bool unsigned_result = false) {
  if (!x.ok()) return x;
  const graph::IntegerRange range =
      graph::RangeOf(unsigned_result ? UnsignedElement(result) : result);
  attrs.min = static_cast<int32_t>(range.min);
  attrs.max = static_cast<int32_t>(range.max);
  return op.builder().Add(ops::Rescale{std::move(attrs)}, {*x},
                          {.result = graph::Encoding{result}});
}

// A rescale by one, since passes fuse rescales.
Term SaturateTo(const LowerContext& op, const Term& x, ElementType result) {
  return AddRescale(op, {.multipliers = {1 << 30}, .shifts = {30}}, x, result);
}

int32_t RescaleZeroPoint(const Tensor& zero_point, bool is_unsigned) {
  int64_t value = zero_point.Integer();
  if (is_unsigned) {
    value &= graph::RangeOf(UnsignedElement(ElementOf(zero_point.type))).max;
  }
  return static_cast<int32_t>(value);
}

absl::Status LowerRescale(LowerContext& op) {
  const auto& rescale = op.attribute<fb::Rescale>();
  schema::RescaleT attrs = {
      .double_round = rescale.rounding_mode() == fb::RoundingMode::DOUBLE_ROUND,
      .unsigned_input = rescale.input_unsigned(),
      .input_zero_point =
          RescaleZeroPoint(op.input(3), rescale.input_unsigned()),
      .output_zero_point =
          RescaleZeroPoint(op.input(4), rescale.output_unsigned())};
  const int64_t channels = op.input(1).size();
  attrs.multipliers.resize(channels);
  attrs.shifts.resize(channels);
  for (int64_t i = 0; i < channels; ++i) {
    attrs.multipliers[i] = static_cast<int32_t>(op.input(1).Integer(i));
    attrs.shifts[i] = static_cast<int32_t>(op.input(2).Integer(i));
  }
  return op.SetOutput(AddRescale(op, std::move(attrs), op.value(0),
                                 ElementOf(op.output().type),
                                 rescale.output_unsigned()));
}

absl::Status LowerTable(LowerContext& op) {
  ops::LookUp table;
  table.attrs.entries.resize(op.input(1).size());
  for (int64_t i = 0; i < std::ssize(table.attrs.entries); ++i) {
    table.attrs.entries[i] = static_cast<int16_t>(op.input(1).Integer(i));
  }
  return op.SetOutput(op.builder().Add(
      std::move(table), {op.value(0)},
      {.result = graph::Encoding{ElementOf(op.output().type)}}));
}

absl::Status SetIntegerBinary(LowerContext& op, BinaryFunction function) {
  return op.SetOutput(op.math().Apply(function, op.value(0), op.value(1)));
}

absl::Status LowerArithmeticRightShift(LowerContext& op) {
  return SetIntegerBinary(op, op.attribute<fb::Shift>().round()
                                  ? BinaryFunction::kShiftRightRounded
                                  : BinaryFunction::kShiftRight);
}

// The function of the two inputs, once both are cast to `element`.
Term ApplyAs(const LowerContext& op, BinaryFunction function,
             ElementType element) {
  const Term a = op.math().Cast(op.value(0), element);
  const Term b = op.math().Cast(op.value(1), element);
  return op.math().Apply(function, a, b);
}

absl::Status LowerLogicalRightShift(LowerContext& op) {
  const ElementType element = ElementOf(op.output().type);
  return op.SetOutput(op.math().Cast(
      ApplyAs(op, BinaryFunction::kShiftRight, UnsignedElement(element)),
      element));
}

absl::Status LowerIntegerMul(LowerContext& op) {
  using enum ElementType;
  const Arithmetic math = op.math();
  const int64_t shift = op.input(2).Integer();
  const bool narrow = op.input(0).type != DType::INT32;
  if (shift < 0 || shift > (narrow ? 0 : 63)) {
    return Invalid("its shift is ", shift,
                   ", but must be from 0 to 63 for INT32, and else 0");
  }
  if (narrow) {
    const Term a = SaturateTo(op, op.value(0), kInt32);
    const Term b = SaturateTo(op, op.value(1), kInt32);
    return op.SetOutput(math.Apply(BinaryFunction::kMultiply, a, b));
  }
  if (shift == 0) return SetIntegerBinary(op, BinaryFunction::kMultiply);
  const Term product = ApplyAs(op, BinaryFunction::kMultiply, kInt64);
  return op.SetOutput(
      math.Cast(math.Apply(BinaryFunction::kShiftRightRounded, product,
                           math.Scalar(static_cast<double>(shift), kInt64)),
                kInt32));
}

absl::Status LowerIntegerNegate(LowerContext& op) {
  using enum ElementType;
  const Arithmetic math = op.math();
  const ElementType element = ElementOf(op.output().type);
  const Term zero_points = math.Scalar(
      static_cast<double>(op.input(1).Integer() + op.input(2).Integer()),
      kInt32);
  if (element == kInt32) {
    return op.SetOutput(
        math.Apply(BinaryFunction::kSubtract, zero_points, op.value(0)));
  }
  const Term wide = math.Apply(BinaryFunction::kSubtract, zero_points,
                               SaturateTo(op, op.value(0), kInt32));
  return op.SetOutput(SaturateTo(op, wide, element));
}

// A scale of one, and the zero point that the input `zero_point` holds.
graph::Encoding CentredOn(const LowerContext& op, int zero_point) {
  const Tensor& tensor = op.input(zero_point);
  return graph::PerTensor(ElementOf(tensor.type), 1,
                          static_cast<int32_t>(tensor.Integer()));
}

// A product's two factors, whose zero points are the last two inputs.
absl::StatusOr<ValueIds> CentredFactors(const LowerContext& op) {
  const int zero_points = static_cast<int>(op.inputs.size()) - 2;
  ValueIds factors = {op.value(0), op.value(1)};
  // Weights mostly have none, and then stay in the file without a copy.
  const int centred = op.input(zero_points + 1).Integer() == 0 ? 1 : 2;
  for (int i = 0; i < centred; ++i) {
    WEEBILL_ASSIGN_OR_RETURN(
        factors[i], Relabel(op, factors[i], CentredOn(op, zero_points + i)));
  }
  return factors;
}

absl::Status LowerIntegerConvolution(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(ValueIds operands, CentredFactors(op));
  operands.push_back(op.value(2));
  return op.SetOutput(AddConvolution(
      op, std::move(operands), graph::Encoding{ElementOf(op.output().type)}));
}

absl::Status LowerIntegerMatMul(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds factors, CentredFactors(op));
  return op.SetOutput(op.builder().Add(
      ops::MatMul{}, factors,
      {.result = graph::Encoding{ElementOf(op.output().type)}}));
}

absl::Status LowerIntegerAveragePool(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId image,
                           Relabel(op, op.value(0), CentredOn(op, 1)));
  ops::Pool pool = {PoolOf(op, schema::PoolFunction::kAverage)};
  pool.attrs.fixed_point = true;
  const Term averages =
      op.builder().Add(std::move(pool), {image}, {.result = CentredOn(op, 2)});
  return op.SetOutput(Relabel(op, averages, {ElementOf(op.output().type)}));
}

constexpr Lowering kIntegerRows[] = {
    {fb::Op::ARITHMETIC_RIGHT_SHIFT, LowerArithmeticRightShift},
    {fb::Op::AVG_POOL2D, LowerIntegerAveragePool},
    {fb::Op::CONV2D, LowerIntegerConvolution},
    {fb::Op::CONV3D, LowerIntegerConvolution},
    {fb::Op::DEPTHWISE_CONV2D, LowerIntegerConvolution},
    {fb::Op::LOGICAL_RIGHT_SHIFT, LowerLogicalRightShift},
    {fb::Op::MATMUL, LowerIntegerMatMul},
    {fb::Op::MUL, LowerIntegerMul},
    {fb::Op::NEGATE, LowerIntegerNegate},
    {fb::Op::RESCALE, LowerRescale},
    {fb::Op::TABLE, LowerTable},
    {fb::Op::TRANSPOSE_CONV2D, LowerIntegerConvolution},
};

}  // namespace

std::span<const Lowering> IntegerLowerings() { return kIntegerRows; }

}  // namespace weebill::formats::tosa
