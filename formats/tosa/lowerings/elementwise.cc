// Elementwise operators, apart from the integer arithmetic in `integer/`.

#include "formats/tosa/lowering.h"
#include "formats/tosa/lowerings/floats.h"
#include "formats/tosa/lowerings/softmax.h"

namespace weebill::formats::tosa {
namespace {

using schema::BinaryFunction;
using schema::UnaryFunction;

template <UnaryFunction kFunction>
absl::Status LowerUnary(LowerContext& op) {
  return op.SetOutput(op.math().Apply(kFunction, op.value(0)));
}

template <BinaryFunction kFunction>
absl::Status LowerBinary(LowerContext& op) {
  return op.SetOutput(op.math().Apply(kFunction, op.value(0), op.value(1)));
}

absl::Status LowerGreater(LowerContext& op) {
  const BinaryFunction function = op.code() == fb::Op::GREATER
                                      ? BinaryFunction::kLess
                                      : BinaryFunction::kLessEqual;
  return op.SetOutput(op.math().Apply(function, op.value(1), op.value(0)));
}

absl::Status LowerFloatMul(LowerContext& op) {
  if (const std::optional<Term> softmax = AddIfSoftmax(op)) {
    return op.SetOutput(*softmax);
  }
  return LowerBinary<BinaryFunction::kMultiply>(op);
}

absl::Status LowerReciprocal(LowerContext& op) {
  const Arithmetic math = op.math();
  return op.SetOutput(math.Apply(BinaryFunction::kDivide,
                                 math.Scalar(1, op.output_type().element),
                                 op.value(0)));
}

bool IgnoresNan(const Operator& op, fb::NanMode mode) {
  return IsFloat(op.input(0).type) && mode == fb::NanMode::IGNORE;
}

absl::Status LowerExtreme(LowerContext& op) {
  const Arithmetic math = op.math();
  Term a = op.value(0);
  Term b = op.value(1);
  if (IgnoresNan(op, op.attribute<fb::Extreme>().nan_mode())) {
    a = math.Select(IsNan(math, a), b, a);
    b = math.Select(IsNan(math, b), a, b);
  }
  return op.SetOutput(math.Apply(op.code() == fb::Op::MAXIMUM
                                     ? BinaryFunction::kMaximum
                                     : BinaryFunction::kMinimum,
                                 a, b));
}

absl::Status LowerClamp(LowerContext& op) {
  const Arithmetic math = op.math();
  const auto& clamp = op.attribute<fb::Clamp>();
  const DType type = op.input(0).type;
  const auto low = static_cast<float>(NumberAt(clamp.min_val()->data(), type));
  const auto high = static_cast<float>(NumberAt(clamp.max_val()->data(), type));
  Term x = op.value(0);
  if (IgnoresNan(op, clamp.nan_mode())) {
    const Term is_nan = IsNan(math, x);
    x = math.Select(is_nan, math.Scalar(low, ElementOf(type)), x);
  }
  return op.SetOutput(math.Clamp(x, low, high));
}

absl::Status LowerSelect(LowerContext& op) {
  return op.SetOutput(op.math().Select(op.value(0), op.value(1), op.value(2)));
}

// Floats round to the nearest and saturate. Integers keep their low bits.
absl::Status LowerCast(LowerContext& op) {
  const graph::TensorType result = op.output_type();
  return op.SetOutput(IsFloat(op.input(0).type)
                          ? op.math().Convert(op.value(0), result)
                          : op.math().Cast(op.value(0), result.element));
}

constexpr Lowering kElementwiseRows[] = {
    {fb::Op::ABS, LowerUnary<UnaryFunction::kAbs>},
    {fb::Op::ADD, LowerBinary<BinaryFunction::kAdd>},
    {fb::Op::BITWISE_AND, LowerBinary<BinaryFunction::kAnd>},
    {fb::Op::BITWISE_NOT, LowerUnary<UnaryFunction::kNot>},
    {fb::Op::BITWISE_OR, LowerBinary<BinaryFunction::kOr>},
    {fb::Op::BITWISE_XOR, LowerBinary<BinaryFunction::kXor>},
    {fb::Op::CAST, LowerCast},
    {fb::Op::CEIL, LowerUnary<UnaryFunction::kCeil>},
    {fb::Op::CLAMP, LowerClamp},
    {fb::Op::CLZ, LowerUnary<UnaryFunction::kLeadingZeros>},
    {fb::Op::COS, LowerUnary<UnaryFunction::kCos>},
    {fb::Op::EQUAL, LowerBinary<BinaryFunction::kEqual>},
    {fb::Op::ERF, LowerUnary<UnaryFunction::kErf>},
    {fb::Op::EXP, LowerUnary<UnaryFunction::kExp>},
    {fb::Op::FLOOR, LowerUnary<UnaryFunction::kFloor>},
    {fb::Op::GREATER, LowerGreater},
    {fb::Op::GREATER_EQUAL, LowerGreater},
    {fb::Op::INTDIV, LowerBinary<BinaryFunction::kDivide>},
    {fb::Op::LOG, LowerUnary<UnaryFunction::kLog>},
    {fb::Op::LOGICAL_AND, LowerBinary<BinaryFunction::kAnd>},
    {fb::Op::LOGICAL_LEFT_SHIFT, LowerBinary<BinaryFunction::kShiftLeft>},
    {fb::Op::LOGICAL_NOT, LowerUnary<UnaryFunction::kNot>},
    {fb::Op::LOGICAL_OR, LowerBinary<BinaryFunction::kOr>},
    {fb::Op::LOGICAL_XOR, LowerBinary<BinaryFunction::kXor>},
    {fb::Op::MAXIMUM, LowerExtreme},
    {fb::Op::MINIMUM, LowerExtreme},
    {fb::Op::MUL, LowerFloatMul},
    {fb::Op::NEGATE, LowerUnary<UnaryFunction::kNegate>},
    {fb::Op::POW, LowerBinary<BinaryFunction::kPower>},
    {fb::Op::RECIPROCAL, LowerReciprocal},
    {fb::Op::RSQRT, LowerUnary<UnaryFunction::kRsqrt>},
    {fb::Op::SELECT, LowerSelect},
    {fb::Op::SIGMOID, LowerUnary<UnaryFunction::kSigmoid>},
    {fb::Op::SIN, LowerUnary<UnaryFunction::kSin>},
    {fb::Op::SUB, LowerBinary<BinaryFunction::kSubtract>},
    {fb::Op::TANH, LowerUnary<UnaryFunction::kTanh>},
};

}  // namespace

std::span<const Lowering> ElementwiseLowerings() { return kElementwiseRows; }

}  // namespace weebill::formats::tosa
