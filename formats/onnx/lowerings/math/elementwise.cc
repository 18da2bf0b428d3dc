// Functions of each element.

#include <cmath>
#include <limits>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"
#include "ops/elementwise/unary.h"
#include "ops/movement/reshape.h"

namespace weebill::formats::onnx {
namespace {

using schema::BinaryFunction;
using schema::UnaryFunction;

constexpr float kNoBound = std::numeric_limits<float>::infinity();

absl::Status SetUnary(LowerContext& op, UnaryFunction function, float alpha = 0,
                      float beta = 0) {
  Formula f(op);
  return f.SetOutput(f.input(0).Apply(function, alpha, beta));
}

// Folds the inputs from the left.
absl::Status SetFolded(LowerContext& op, BinaryFunction function,
                       double divisor = 1) {
  Formula f(op);
  Expr result = f.input(0);
  for (int i = 1; i < op.input_count(); ++i)
    result = result.Apply(function, f.input(i));
  return f.SetOutput(result / divisor);
}

template <UnaryFunction kFunction>
absl::Status LowerUnary(LowerContext& op) {
  return SetUnary(op, kFunction);
}

template <BinaryFunction kFunction>
absl::Status LowerBinary(LowerContext& op) {
  return SetFolded(op, kFunction);
}

template <BinaryFunction kFunction>
absl::Status LowerSwapped(LowerContext& op) {
  return op.SetOutput(op.math().Apply(kFunction, op.input(1), op.input(0)));
}

// The number, if input `i` is one that leaves the shape of input `other` alone.
std::optional<double> PlainScalar(const LowerContext& op, int i, int other) {
  return op.rank(i) <= op.rank(other) ? op.ConstantScalar(i) : std::nullopt;
}

bool IsHardSwishGate(const LowerContext& op, ValueId gate, ValueId x) {
  const graph::Node* node = op.Producer(gate);
  const auto* unary = node != nullptr ? ops::As<ops::Unary>(*node) : nullptr;
  return unary != nullptr && node->inputs[0] == x &&
         unary->attrs.function == UnaryFunction::kHardSigmoid &&
         unary->attrs.beta == 0.5F &&
         std::abs(unary->attrs.alpha * 6 - 1) < 1e-6F;
}

// Before opset 14, HardSwish is spelled as a product.
absl::Status LowerMul(LowerContext& op) {
  for (const int x : {0, 1}) {
    if (IsHardSwishGate(op, op.input(1 - x), op.input(x))) {
      return op.SetOutput(
          op.math().Apply(UnaryFunction::kHardSwish, op.input(x)));
    }
  }
  return SetFolded(op, BinaryFunction::kMultiply);
}

// A constant bound is a clamp, which microkernels apply for free.
absl::Status LowerMinOrMax(LowerContext& op) {
  const bool is_max = op.op_type() == "Max";
  if (op.input_count() == 2 && op.element(0) == ElementType::kFloat32) {
    for (const int x : {0, 1}) {
      const std::optional<double> number = PlainScalar(op, 1 - x, x);
      if (!number || std::isnan(*number)) continue;
      const auto bound = static_cast<float>(*number);
      return op.SetOutput(is_max
                              ? op.math().Clamp(op.input(x), bound, kNoBound)
                              : op.math().Clamp(op.input(x), -kNoBound, bound));
    }
  }
  return SetFolded(
      op, is_max ? BinaryFunction::kMaximum : BinaryFunction::kMinimum);
}

absl::Status LowerMean(LowerContext& op) {
  return SetFolded(op, BinaryFunction::kAdd, op.input_count());
}

absl::Status LowerMod(LowerContext& op) {
  return SetFolded(op, op.Flag("fmod") ? BinaryFunction::kRemainder
                                       : BinaryFunction::kFloorModulo);
}

absl::Status LowerBitShift(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const int right,
                           op.Choice("direction", {"LEFT", "RIGHT"}));
  Formula f(op);
  const Expr count = f.input(1);
  const Expr shifted = f.input(0).Apply(
      right != 0 ? BinaryFunction::kShiftRight : BinaryFunction::kShiftLeft,
      count);
  const Expr width = count.Like(8.0 * graph::ElementSize(count.element()));
  return f.SetOutput(Where(Less(count, width), shifted, shifted.Like(0)));
}

// The powers that tuned kernels give.
std::optional<Expr> QuickPower(Expr x, double exponent) {
  if (exponent == 1) return x;
  if (exponent == 2) return x.Apply(UnaryFunction::kSquare);
  if (exponent == 3) return x.Apply(UnaryFunction::kSquare) * x;
  if (exponent == 4)
    return x.Apply(UnaryFunction::kSquare).Apply(UnaryFunction::kSquare);
  if (!graph::IsFloat(x.element())) return std::nullopt;
  if (exponent == 0.5) return x.Apply(UnaryFunction::kSqrt);
  if (exponent == -0.5) return x.Apply(UnaryFunction::kRsqrt);
  if (exponent == -1) return x.Like(1) / x;
  if (exponent == -2) return x.Like(1) / x.Apply(UnaryFunction::kSquare);
  return std::nullopt;
}

absl::Status LowerPow(LowerContext& op) {
  Formula f(op);
  const Expr x = f.input(0);
  if (const std::optional<double> exponent = PlainScalar(op, 1, 0)) {
    if (const std::optional<Expr> power = QuickPower(x, *exponent))
      return f.SetOutput(*power);
  }
  // The exponent may have another type, and an integer's may be negative.
  const ElementType common =
      graph::IsFloat(x.element()) && op.element(1) == x.element()
          ? x.element()
          : ElementType::kFloat64;
  return f.SetOutput(x.Cast(common)
                         .Apply(BinaryFunction::kPower, f.input(1).Cast(common))
                         .Cast(x.element()));
}

// Where the bounds cross, the upper one wins.
absl::Status SetClipped(LowerContext& op, float low, float high) {
  return SetUnary(op, UnaryFunction::kClamp, std::min(low, high), high);
}

absl::Status LowerClipByAttributes(LowerContext& op) {
  return SetClipped(op, op.Float("min", -kNoBound), op.Float("max", kNoBound));
}

absl::Status LowerClip(LowerContext& op) {
  const auto bound = [&](int i, double none) {
    return op.has_input(i) ? op.ConstantScalar(i).value_or(NAN) : none;
  };
  const double low = bound(1, -kNoBound);
  const double high = bound(2, kNoBound);
  if (op.element(0) == ElementType::kFloat32 && !std::isnan(low) &&
      !std::isnan(high)) {
    return SetClipped(op, static_cast<float>(low), static_cast<float>(high));
  }
  Formula f(op);
  Expr x = f.input(0);
  if (op.has_input(1)) x = Maximum(x, f.ScalarInput(1, "the lower bound"));
  if (op.has_input(2)) x = Minimum(x, f.ScalarInput(2, "the upper bound"));
  return f.SetOutput(x);
}

absl::Status LowerRelu(LowerContext& op) { return SetClipped(op, 0, kNoBound); }

absl::Status LowerLeakyRelu(LowerContext& op) {
  return SetUnary(op, UnaryFunction::kLeakyRelu, op.Float("alpha", 0.01F));
}

absl::Status LowerPRelu(LowerContext& op) {
  if (graph::IsFloat(op.element(0)))
    return SetFolded(op, BinaryFunction::kPrelu);
  Formula f(op);
  const Expr x = f.input(0);
  return f.SetOutput(Where(Less(x, x.Like(0)), x * f.input(1), x));
}

absl::Status LowerHardSigmoid(LowerContext& op) {
  return SetUnary(op, UnaryFunction::kHardSigmoid, op.Float("alpha", 0.2F),
                  op.Float("beta", 0.5F));
}

absl::Status LowerElu(LowerContext& op) {
  return SetUnary(op, UnaryFunction::kElu, op.Float("alpha", 1));
}

absl::Status LowerSelu(LowerContext& op) {
  Formula f(op);
  return f.SetOutput(
      f.input(0).Apply(UnaryFunction::kElu, op.Float("alpha", 1.67326319F)) *
      op.Float("gamma", 1.05070102F));
}

absl::Status LowerCelu(LowerContext& op) {
  const float alpha = op.Float("alpha", 1);
  if (!(alpha > 0))
    return Unsupported("alpha is ", alpha, ", but must be above 0");
  Formula f(op);
  return f.SetOutput((f.input(0) / alpha).Apply(UnaryFunction::kElu, 1) *
                     alpha);
}

absl::Status LowerThresholdedRelu(LowerContext& op) {
  Formula f(op);
  const Expr x = f.input(0);
  return f.SetOutput(
      Where(Less(x.Like(op.Float("alpha", 1)), x), x, x.Like(0)));
}

absl::Status LowerShrink(LowerContext& op) {
  Formula f(op);
  const float bias = op.Float("bias");
  const float limit = op.Float("lambd", 0.5F);
  const ElementType element = op.element(0);
  const Expr x = f.input(0).Cast(
      graph::IsFloat(element) ? element : ElementType::kFloat64);
  const Expr above = Where(Less(x.Like(limit), x), x - bias, x.Like(0));
  return f.SetOutput(
      Where(Less(x, x.Like(-limit)), x + bias, above).Cast(element));
}

absl::Status LowerSoftsign(LowerContext& op) {
  Formula f(op);
  return f.SetOutput(f.input(0) / (f.input(0).Apply(UnaryFunction::kAbs) + 1));
}

absl::Status LowerMish(LowerContext& op) {
  Formula f(op);
  const Expr x = f.input(0);
  return f.SetOutput(
      x.Apply(UnaryFunction::kSoftplus).Apply(UnaryFunction::kTanh) * x);
}

absl::Status LowerSwish(LowerContext& op) {
  const float alpha = op.Float("alpha", 1);
  if (alpha == 1) return SetUnary(op, UnaryFunction::kSwish);
  Formula f(op);
  return f.SetOutput((f.input(0) * alpha).Apply(UnaryFunction::kSigmoid) *
                     f.input(0));
}

absl::Status LowerReciprocal(LowerContext& op) {
  Formula f(op);
  return f.SetOutput(f.input(0).Like(1) / f.input(0));
}

absl::Status LowerErf(LowerContext& op) {
  if (graph::IsFloat(op.element(0))) return SetUnary(op, UnaryFunction::kErf);
  Formula f(op);
  return f.SetOutput(f.input(0)
                         .Cast(ElementType::kFloat32)
                         .Apply(UnaryFunction::kErf)
                         .Cast(op.element(0)));
}

absl::Status LowerIsNaN(LowerContext& op) {
  return op.SetOutput(
      op.math().Apply(BinaryFunction::kNotEqual, op.input(0), op.input(0)));
}

absl::Status LowerIsInf(LowerContext& op) {
  Formula f(op);
  const Expr x = f.input(0);
  const bool positive = op.Flag("detect_positive", true);
  const bool negative = op.Flag("detect_negative", true);
  const double wanted = positive ? kNoBound : negative ? -kNoBound : NAN;
  return f.SetOutput(Equal(
      positive && negative ? x.Apply(UnaryFunction::kAbs) : x, x.Like(wanted)));
}

absl::Status LowerNot(LowerContext& op) {
  if (op.element(0) != ElementType::kBool) {
    return Invalid("its input is ", ToString(op.type(0)), ", but must be bool");
  }
  return SetUnary(op, UnaryFunction::kNot);
}

absl::Status LowerWhere(LowerContext& op) {
  return op.SetOutput(op.math().Select(op.input(0), op.input(1), op.input(2)));
}

absl::Status LowerBitCast(LowerContext& op) {
  const DataType from = op.data_type(0);
  const auto to = static_cast<DataType>(op.Int("to"));
  for (const DataType type : {from, to}) {
    if (type == DataType::kBfloat16 || type == DataType::kInt4 ||
        type == DataType::kUint4) {
      return Unsupported("the bits of ", DataTypeName(type), " cannot be cast");
    }
  }
  WEEBILL_ASSIGN_OR_RETURN(const ElementType source, OuterElement(from));
  WEEBILL_ASSIGN_OR_RETURN(const ElementType target, OuterElement(to));
  WEEBILL_ASSIGN_OR_RETURN(const ElementType held, OutputElement(op, "to", to));
  Formula f(op);
  return f.SetOutput(f.Add(ops::Reshape{}, {f.input(0).Cast(source)},
                           {.dims = op.shape(0), .result = Encoding{target}})
                         .Cast(held));
}

constexpr DocText kNoUint64 = "Not uint64.";

constexpr Lowering kElementwiseRows[] = {
    {"Abs", LowerUnary<UnaryFunction::kAbs>, {6}, {1}},
    {"Acos", LowerUnary<UnaryFunction::kAcos>, {7}, {1}},
    {"Acosh", LowerUnary<UnaryFunction::kAcosh>, {9}, {1}},
    {"Add", LowerBinary<BinaryFunction::kAdd>, {7}, {2}, {}, kNoUint64},
    {"And", LowerBinary<BinaryFunction::kAnd>, {7}, {2}},
    {"Asin", LowerUnary<UnaryFunction::kAsin>, {7}, {1}},
    {"Asinh", LowerUnary<UnaryFunction::kAsinh>, {9}, {1}},
    {"Atan", LowerUnary<UnaryFunction::kAtan>, {7}, {1}},
    {"Atanh", LowerUnary<UnaryFunction::kAtanh>, {9}, {1}},
    {"BitCast", LowerBitCast, {26}, {1}, "to!", "Not bfloat16 or 4-bit types."},
    {"BitShift", LowerBitShift, {11}, {2}, "direction!", kNoUint64},
    {"BitwiseAnd", LowerBinary<BinaryFunction::kAnd>, {18}, {2}},
    {"BitwiseNot", LowerUnary<UnaryFunction::kNot>, {18}, {1}},
    {"BitwiseOr", LowerBinary<BinaryFunction::kOr>, {18}, {2}},
    {"BitwiseXor", LowerBinary<BinaryFunction::kXor>, {18}, {2}},
    {"Ceil", LowerUnary<UnaryFunction::kCeil>, {6}, {1}},
    {"Celu", LowerCelu, {12}, {1}, "alpha", "Alpha is above 0."},
    {"Clip", LowerClipByAttributes, {6, 10}, {1}, "min max"},
    {"Clip", LowerClip, {11}, {1, 2}},
    {"Cos", LowerUnary<UnaryFunction::kCos>, {7}, {1}},
    {"Cosh", LowerUnary<UnaryFunction::kCosh>, {9}, {1}},
    {"Div", LowerBinary<BinaryFunction::kDivide>, {7}, {2}, {}, kNoUint64},
    {"Elu", LowerElu, {6}, {1}, "alpha"},
    {"Equal", LowerBinary<BinaryFunction::kEqual>, {7}, {2}},
    {"Erf", LowerErf, {9}, {1}},
    {"Exp", LowerUnary<UnaryFunction::kExp>, {6}, {1}},
    {"Floor", LowerUnary<UnaryFunction::kFloor>, {6}, {1}},
    {"Greater", LowerSwapped<BinaryFunction::kLess>, {7}, {2}, {}, kNoUint64},
    {"GreaterOrEqual",
     LowerSwapped<BinaryFunction::kLessEqual>,
     {12},
     {2},
     {},
     kNoUint64},
    {"HardSigmoid", LowerHardSigmoid, {6}, {1}, "alpha beta"},
    {"HardSwish", LowerUnary<UnaryFunction::kHardSwish>, {14}, {1}},
    {"IsInf", LowerIsInf, {10}, {1}, "detect_negative detect_positive"},
    {"IsNaN", LowerIsNaN, {9}, {1}},
    {"LeakyRelu", LowerLeakyRelu, {6}, {1}, "alpha"},
    {"Less", LowerBinary<BinaryFunction::kLess>, {7}, {2}, {}, kNoUint64},
    {"LessOrEqual",
     LowerBinary<BinaryFunction::kLessEqual>,
     {12},
     {2},
     {},
     kNoUint64},
    {"Log", LowerUnary<UnaryFunction::kLog>, {6}, {1}},
    {"Max", LowerMinOrMax, {6}, {1, kAnyCount}, {}, kNoUint64},
    {"Mean", LowerMean, {6}, {1, kAnyCount}},
    {"Min", LowerMinOrMax, {6}, {1, kAnyCount}, {}, kNoUint64},
    {"Mish", LowerMish, {18}, {1}},
    {"Mod", LowerMod, {10}, {2}, "fmod", kNoUint64},
    {"Mul", LowerMul, {7}, {2}, {}, kNoUint64},
    {"Neg", LowerUnary<UnaryFunction::kNegate>, {6}, {1}},
    {"Not", LowerNot, {1}, {1}},
    {"Or", LowerBinary<BinaryFunction::kOr>, {7}, {2}},
    {"PRelu", LowerPRelu, {7}, {2}},
    {"Pow", LowerPow, {7}, {2}},
    {"Reciprocal", LowerReciprocal, {6}, {1}},
    {"Relu", LowerRelu, {6}, {1}},
    {"Round", LowerUnary<UnaryFunction::kRound>, {11}, {1}},
    {"Selu", LowerSelu, {6}, {1}, "alpha gamma"},
    {"Shrink", LowerShrink, {9}, {1}, "bias lambd"},
    {"Sigmoid", LowerUnary<UnaryFunction::kSigmoid>, {6}, {1}},
    {"Sign", LowerUnary<UnaryFunction::kSign>, {9}, {1}},
    {"Sin", LowerUnary<UnaryFunction::kSin>, {7}, {1}},
    {"Sinh", LowerUnary<UnaryFunction::kSinh>, {9}, {1}},
    {"Softplus", LowerUnary<UnaryFunction::kSoftplus>, {1}, {1}},
    {"Softsign", LowerSoftsign, {1}, {1}},
    {"Sqrt", LowerUnary<UnaryFunction::kSqrt>, {6}, {1}},
    {"Sub", LowerBinary<BinaryFunction::kSubtract>, {7}, {2}, {}, kNoUint64},
    {"Sum", LowerBinary<BinaryFunction::kAdd>, {6}, {1, kAnyCount}},
    {"Swish", LowerSwish, {24}, {1}, "alpha"},
    {"Tan", LowerUnary<UnaryFunction::kTan>, {7}, {1}},
    {"Tanh", LowerUnary<UnaryFunction::kTanh>, {6}, {1}},
    {"ThresholdedRelu", LowerThresholdedRelu, {1}, {1}, "alpha"},
    {"Where", LowerWhere, {9}, {3}},
    {"Xor", LowerBinary<BinaryFunction::kXor>, {7}, {2}},
};

}  // namespace

std::span<const Lowering> ElementwiseLowerings() { return kElementwiseRows; }

}  // namespace weebill::formats::onnx
