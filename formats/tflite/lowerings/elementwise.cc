// Operators that work element by element.

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/arithmetic.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "ops/elementwise/select.h"

namespace weebill::formats::tflite {
namespace {

using enum schema::UnaryFunction;
using Binary = schema::BinaryFunction;

absl::Status LowerUnaryWith(LowerContext& op, schema::UnaryT attrs) {
  // LiteRT has tables for these on int16.
  constexpr schema::UnaryFunction kTabled[] = {kExp, kGelu,  kGeluTanh,
                                               kLog, kRsqrt, kTanh};
  attrs.interpolated = op.element(0) == ElementType::kInt16 &&
                       std::ranges::count(kTabled, attrs.function) != 0;
  return op.SetOutput(
      op.math().Apply(attrs, op.input(0), op.output_encoding()));
}

template <schema::UnaryFunction kFunction>
absl::Status LowerUnary(LowerContext& op) {
  return LowerUnaryWith(op, {.function = kFunction});
}

template <int kLow, int kHigh>
absl::Status LowerClamp(LowerContext& op) {
  return LowerUnaryWith(op, {.function = kClamp, .alpha = kLow, .beta = kHigh});
}

absl::Status LowerRelu(LowerContext& op) {
  return LowerUnaryWith(
      op, {.function = kClamp, .beta = std::numeric_limits<float>::infinity()});
}

absl::Status LowerLeakyRelu(LowerContext& op) {
  return LowerUnaryWith(op,
                        {.function = kLeakyRelu,
                         .alpha = op.options<fb::LeakyReluOptions>().alpha()});
}

absl::Status LowerElu(LowerContext& op) {
  return LowerUnaryWith(op, {.function = kElu, .alpha = 1});
}

absl::Status LowerGelu(LowerContext& op) {
  return LowerUnaryWith(
      op, {.function = op.options<fb::GeluOptions>().approximate() ? kGeluTanh
                                                                   : kGelu});
}

absl::Status ExpectScaled(const Encoding& encoding, std::string_view what) {
  if (encoding.quantized() || graph::IsFloat(encoding.element))
    return absl::OkStatus();
  return Invalid(what, " is ", graph::ElementName(encoding.element),
                 " without a scale, but must be float or quantized");
}

absl::Status LowerConversion(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(ExpectScaled(op.type(0), "the input"));
  WEEBILL_RETURN_IF_ERROR(ExpectScaled(op.output_encoding(), "the output"));
  return op.SetOutput(op.math().Convert(op.input(0), op.output_encoding()));
}

absl::Status LowerCast(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId stored, op.StoredInput(0));
  WEEBILL_ASSIGN_OR_RETURN(const ElementType element, op.StoredOutputElement());
  return op.SetOutput(op.math().Cast(stored, element));
}

// The range is moved a little, so that zero is one of the levels.
absl::Status LowerFakeQuant(LowerContext& op) {
  const auto& options = op.options<fb::FakeQuantOptions>();
  if (options.num_bits() < 2 || options.num_bits() > 16) {
    return Invalid("num_bits is ", options.num_bits(),
                   ", but must be from 2 to 16");
  }
  const float lowest = options.narrow_range() ? 1 : 0;
  const auto highest = static_cast<float>((1 << options.num_bits()) - 1);
  const float step = (options.max() - options.min()) / (highest - lowest);
  if (!std::isnormal(step) || step < 0) {
    return Invalid("the range is ", options.min(), " to ", options.max(),
                   ", but must be finite and rise");
  }
  const float zero =
      std::round(std::clamp(lowest - options.min() / step, lowest, highest));
  const float low = (lowest - zero) * step;

  const Arithmetic math = op.math();
  Term x = math.Clamp(op.input(0), low, (highest - zero) * step);
  x = math.Apply(Binary::kSubtract, x, math.Scalar(low));
  x = math.Apply(Binary::kMultiply, x, math.Scalar(1 / step));
  x = math.Apply(kFloor, math.Apply(Binary::kAdd, x, math.Scalar(0.5F)));
  x = math.Apply(Binary::kMultiply, x, math.Scalar(step));
  return op.SetOutput(math.Apply(Binary::kAdd, x, math.Scalar(low)));
}

Term AddBinary(const LowerContext& op, Binary function, int first = 0) {
  return op.math().Apply(function, op.input(first), op.input(1 - first),
                         op.output_encoding());
}

template <Binary kFunction>
absl::Status LowerBinary(LowerContext& op) {
  return op.SetOutput(AddBinary(op, kFunction));
}

template <Binary kFunction>
absl::Status LowerSwapped(LowerContext& op) {
  return op.SetOutput(AddBinary(op, kFunction, 1));
}

template <Binary kFunction, typename Options>
absl::Status LowerActivated(LowerContext& op) {
  return op.SetActivatedOutput(
      AddBinary(op, kFunction),
      op.options<Options>().fused_activation_function());
}

// Squares and cubes, as in a spelled-out GELU, are far quicker as products.
absl::Status LowerPow(LowerContext& op) {
  const std::optional<graph::Constant> constant =
      op.builder().constant(op.input(1));
  if (constant && op.element(0) == ElementType::kFloat32 &&
      op.element(1) == ElementType::kFloat32 && op.rank(1) <= op.rank(0) &&
      graph::ElementCount(op.shape(1)) == 1) {
    const Arithmetic math = op.math();
    const float exponent = constant->as<float>()[0];
    if (exponent == 2) return op.SetOutput(math.Apply(kSquare, op.input(0)));
    if (exponent == 3) {
      return op.SetOutput(math.Apply(
          Binary::kMultiply, math.Apply(kSquare, op.input(0)), op.input(0)));
    }
  }
  return LowerBinary<Binary::kPower>(op);
}

absl::Status LowerAddN(LowerContext& op) {
  const Arithmetic math = op.math();
  const bool quantized = op.type(0).quantized();
  const auto term = [&](int i) {
    return quantized ? math.ToFloat(op.input(i)) : op.input(i);
  };
  Term sum = term(0);
  for (int i = 1; i < op.input_count(); ++i)
    sum = math.Apply(Binary::kAdd, sum, term(i));
  return op.SetOutput(quantized ? math.Convert(sum, op.output_encoding())
                                : sum);
}

// The inputs are the lower bound, the operand and the upper bound.
absl::Status LowerStablehloClamp(LowerContext& op) {
  const Arithmetic math = op.math();
  return op.SetOutput(math.Apply(
      Binary::kMinimum, math.Apply(Binary::kMaximum, op.input(1), op.input(0)),
      op.input(2), op.output_encoding()));
}

absl::Status LowerSelect(LowerContext& op) {
  ValueId condition = op.input(0);
  // In the first version, a vector chooses along the first axis.
  if (op.builtin() == Builtin::SELECT && op.rank(0) == 1 && op.rank(1) > 1) {
    Shape shape = op.shape(0);
    shape.resize(op.rank(1), 1);
    WEEBILL_ASSIGN_OR_RETURN(condition,
                             Reshaped(op.builder(), condition, shape));
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId if_true, RelabelledInput(op, 1));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId if_false, RelabelledInput(op, 2));
  return op.SetOutput(
      op.builder().Add(ops::Select{}, {condition, if_true, if_false}));
}

constexpr DocText kReals = "float, quantized";
constexpr DocText kNumbers = "float, quantized, integers";
constexpr DocText kBits = "bool, integers";
constexpr DocText kAll = "all";

constexpr Lowering kElementwiseRows[] = {
    {Builtin::ABS, LowerUnary<kAbs>, {1}, kNumbers},
    {Builtin::CEIL, LowerUnary<kCeil>, {1}, kNumbers},
    {Builtin::COS, LowerUnary<kCos>, {1}, kReals},
    {Builtin::ELU, LowerElu, {1}, kReals},
    {Builtin::EXP, LowerUnary<kExp>, {1}, kReals},
    {Builtin::FLOOR, LowerUnary<kFloor>, {1}, kNumbers},
    {Builtin::GELU, LowerGelu, {1}, kReals},
    {Builtin::HARD_SWISH, LowerUnary<kHardSwish>, {1}, kReals},
    {Builtin::LEAKY_RELU, LowerLeakyRelu, {1}, kReals},
    {Builtin::LOG, LowerUnary<kLog>, {1}, kReals},
    {Builtin::LOGICAL_NOT, LowerUnary<kNot>, {1}, kBits},
    {Builtin::LOGISTIC, LowerUnary<kSigmoid>, {1}, kReals},
    {Builtin::NEG, LowerUnary<kNegate>, {1}, kNumbers},
    {Builtin::RELU, LowerRelu, {1}, kNumbers},
    {Builtin::RELU6, LowerClamp<0, 6>, {1}, kNumbers},
    {Builtin::RELU_0_TO_1, LowerClamp<0, 1>, {1}, kNumbers},
    {Builtin::RELU_N1_TO_1, LowerClamp<-1, 1>, {1}, kNumbers},
    {Builtin::ROUND, LowerUnary<kRound>, {1}, kNumbers},
    {Builtin::RSQRT, LowerUnary<kRsqrt>, {1}, kReals},
    {Builtin::SIGN, LowerUnary<kSign>, {1}, kNumbers},
    {Builtin::SIN, LowerUnary<kSin>, {1}, kReals},
    {Builtin::SQRT, LowerUnary<kSqrt>, {1}, kReals},
    {Builtin::SQUARE, LowerUnary<kSquare>, {1}, kNumbers},
    {Builtin::TANH, LowerUnary<kTanh>, {1}, kReals},

    {Builtin::CAST,
     LowerCast,
     {1},
     kAll,
     "floats saturate into integers, and NaN becomes 0"},
    {Builtin::DEQUANTIZE, LowerConversion, {1}, kReals},
    {Builtin::FAKE_QUANT, LowerFakeQuant, {1}, "float"},
    {Builtin::QUANTIZE, LowerConversion, {1}, kReals, "ties round to even"},

    {Builtin::ADD, LowerActivated<Binary::kAdd, fb::AddOptions>, {2}, kNumbers},
    {Builtin::ADD_N, LowerAddN, {1, kAnyCount}, kNumbers},
    {Builtin::ATAN2, LowerBinary<Binary::kAtan2>, {2}, kReals},
    {Builtin::BITWISE_XOR, LowerBinary<Binary::kXor>, {2}, kBits},
    {Builtin::DIV,
     LowerActivated<Binary::kDivide, fb::DivOptions>,
     {2},
     kNumbers},
    {Builtin::FLOOR_DIV, LowerBinary<Binary::kFloorDivide>, {2}, kNumbers},
    {Builtin::FLOOR_MOD, LowerBinary<Binary::kFloorModulo>, {2}, kNumbers},
    {Builtin::LOGICAL_AND, LowerBinary<Binary::kAnd>, {2}, kBits},
    {Builtin::LOGICAL_OR, LowerBinary<Binary::kOr>, {2}, kBits},
    {Builtin::MAXIMUM,
     LowerBinary<Binary::kMaximum>,
     {2},
     kNumbers,
     "NaN if either operand is"},
    {Builtin::MINIMUM,
     LowerBinary<Binary::kMinimum>,
     {2},
     kNumbers,
     "NaN if either operand is"},
    {Builtin::MUL,
     LowerActivated<Binary::kMultiply, fb::MulOptions>,
     {2},
     kNumbers,
     "not complex64"},
    {Builtin::POW, LowerPow, {2}, kNumbers},
    {Builtin::PRELU, LowerBinary<Binary::kPrelu>, {2}, kReals},
    {Builtin::RIGHT_SHIFT, LowerBinary<Binary::kShiftRight>, {2}, "integers"},
    {Builtin::SQUARED_DIFFERENCE,
     LowerBinary<Binary::kSquaredDifference>,
     {2},
     kNumbers},
    {Builtin::SUB,
     LowerActivated<Binary::kSubtract, fb::SubOptions>,
     {2},
     kNumbers},

    {Builtin::EQUAL,
     LowerBinary<Binary::kEqual>,
     {2},
     "float, quantized, integers, bool"},
    {Builtin::NOT_EQUAL,
     LowerBinary<Binary::kNotEqual>,
     {2},
     "float, quantized, integers, bool"},
    {Builtin::GREATER, LowerSwapped<Binary::kLess>, {2}, kNumbers},
    {Builtin::GREATER_EQUAL, LowerSwapped<Binary::kLessEqual>, {2}, kNumbers},
    {Builtin::LESS, LowerBinary<Binary::kLess>, {2}, kNumbers},
    {Builtin::LESS_EQUAL, LowerBinary<Binary::kLessEqual>, {2}, kNumbers},
    {Builtin::SELECT, LowerSelect, {3}, kAll},
    {Builtin::SELECT_V2, LowerSelect, {3}, kAll},

    {Builtin::STABLEHLO_ABS, LowerUnary<kAbs>, {1}, kNumbers},
    {Builtin::STABLEHLO_ADD, LowerBinary<Binary::kAdd>, {2}, kNumbers},
    {Builtin::STABLEHLO_AND, LowerBinary<Binary::kAnd>, {2}, kBits},
    {Builtin::STABLEHLO_CLAMP, LowerStablehloClamp, {3}, kNumbers},
    {Builtin::STABLEHLO_COSINE, LowerUnary<kCos>, {1}, kReals},
    {Builtin::STABLEHLO_DIVIDE, LowerBinary<Binary::kDivide>, {2}, kNumbers},
    {Builtin::STABLEHLO_EXPONENTIAL, LowerUnary<kExp>, {1}, kReals},
    {Builtin::STABLEHLO_FLOOR, LowerUnary<kFloor>, {1}, kNumbers},
    {Builtin::STABLEHLO_LOG, LowerUnary<kLog>, {1}, kReals},
    {Builtin::STABLEHLO_LOGISTIC, LowerUnary<kSigmoid>, {1}, kReals},
    {Builtin::STABLEHLO_MAXIMUM, LowerBinary<Binary::kMaximum>, {2}, kNumbers},
    {Builtin::STABLEHLO_MINIMUM, LowerBinary<Binary::kMinimum>, {2}, kNumbers},
    {Builtin::STABLEHLO_MULTIPLY,
     LowerBinary<Binary::kMultiply>,
     {2},
     kNumbers},
    {Builtin::STABLEHLO_NEGATE, LowerUnary<kNegate>, {1}, kNumbers},
    {Builtin::STABLEHLO_OR, LowerBinary<Binary::kOr>, {2}, kBits},
    {Builtin::STABLEHLO_POWER, LowerPow, {2}, kNumbers},
    {Builtin::STABLEHLO_REMAINDER,
     LowerBinary<Binary::kRemainder>,
     {2},
     kNumbers},
    {Builtin::STABLEHLO_RSQRT, LowerUnary<kRsqrt>, {1}, kReals},
    {Builtin::STABLEHLO_SELECT, LowerSelect, {3}, kAll},
    {Builtin::STABLEHLO_SUBTRACT,
     LowerBinary<Binary::kSubtract>,
     {2},
     kNumbers},
    {Builtin::STABLEHLO_TANH, LowerUnary<kTanh>, {1}, kReals},
};

}  // namespace

std::span<const Lowering> ElementwiseLowerings() { return kElementwiseRows; }

}  // namespace weebill::formats::tflite
