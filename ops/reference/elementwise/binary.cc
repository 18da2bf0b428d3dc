#include "ops/reference/elementwise/binary.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ops/reference/elementwise/broadcast.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::ops::reference {
namespace {

using enum schema::BinaryFunction;
using enum BinaryRule::Kind;

// Unsigned arithmetic wraps.
int64_t Plus(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + b);
}
int64_t Minus(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) - b);
}
int64_t Times(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * b);
}
int64_t Quotient(int64_t a, int64_t b) { return b == -1 ? Minus(0, a) : a / b; }
int64_t Remainder(int64_t a, int64_t b) { return b == -1 ? 0 : a % b; }

// Whether a division that leaves this remainder has rounded up.
template <typename T>
bool RoundedUp(T remainder, T divisor) {
  return remainder != 0 && (remainder < 0) != (divisor < 0);
}

template <typename T>
T ToModulo(T remainder, T divisor) {
  return RoundedUp(remainder, divisor) ? remainder + divisor : remainder;
}

int64_t Power(int64_t base, int64_t exponent) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = Times(base, base)) {
    if (exponent % 2 != 0) result = Times(result, base);
  }
  return result;
}

// A rule whose one expression serves both kinds of number.
template <typename Function>
constexpr BinaryRule ForBoth(schema::BinaryFunction function,
                             BinaryRule::Kind kind, Function) {
  return {function, kind,
          [](double a, double b) -> double { return Function()(a, b); },
          [](int64_t a, int64_t b) -> int64_t { return Function()(a, b); }};
}

constexpr BinaryRule kRules[] = {
    {kAdd, kArithmetic, [](double a, double b) { return a + b; }, Plus},
    {kSubtract, kArithmetic, [](double a, double b) { return a - b; }, Minus},
    {kMultiply, kArithmetic, [](double a, double b) { return a * b; }, Times},
    {kDivide, kDivision, [](double a, double b) { return a / b; }, Quotient},
    ForBoth(kMinimum, kArithmetic,
            [](auto a, auto b) { return b < a || std::isnan(b) ? b : a; }),
    ForBoth(kMaximum, kArithmetic,
            [](auto a, auto b) { return b > a || std::isnan(b) ? b : a; }),
    {kPrelu, kArithmetic, [](double a, double b) { return a < 0 ? a * b : a; }},
    ForBoth(kNotEqual, kComparison, std::not_equal_to()),
    ForBoth(kEqual, kComparison, std::equal_to()),
    ForBoth(kLess, kComparison, std::less()),
    ForBoth(kLessEqual, kComparison, std::less_equal()),
    {kSquaredDifference, kArithmetic,
     [](double a, double b) { return (a - b) * (a - b); },
     [](int64_t a, int64_t b) { return Power(Minus(a, b), 2); }},
    {kFloorDivide, kDivision,
     [](double a, double b) { return std::floor(a / b); },
     [](int64_t a, int64_t b) {
       return Quotient(a, b) - (RoundedUp(Remainder(a, b), b) ? 1 : 0);
     }},
    {kFloorModulo, kDivision,
     [](double a, double b) { return ToModulo(std::fmod(a, b), b); },
     [](int64_t a, int64_t b) { return ToModulo(Remainder(a, b), b); }},
    {kRemainder, kDivision, [](double a, double b) { return std::fmod(a, b); },
     Remainder},
    {kPower, kArithmetic, [](double a, double b) { return std::pow(a, b); },
     Power},
    {kAtan2, kArithmetic, [](double a, double b) { return std::atan2(a, b); }},
    {kAnd, kBitwise, nullptr, [](int64_t a, int64_t b) { return a & b; }},
    {kOr, kBitwise, nullptr, [](int64_t a, int64_t b) { return a | b; }},
    {kXor, kBitwise, nullptr, [](int64_t a, int64_t b) { return a ^ b; }},
    {kShiftRight, kArithmetic, nullptr,
     [](int64_t a, int64_t b) { return a >> b; }},
    {kShiftLeft, kArithmetic, nullptr,
     [](int64_t a, int64_t b) { return a << b; }},
    {kShiftRightRounded, kArithmetic, nullptr,
     [](int64_t a, int64_t b) {
       return b == 0 ? a : (a >> b) + (a >> (b - 1) & 1);
     }},
};

absl::Status OnIntegers(const BinaryRule& rule, const Tensor& a,
                        const Tensor& b, const Tensor& output) {
  BroadcastCursor in_a(a.shape, output.shape);
  BroadcastCursor in_b(b.shape, output.shape);
  const auto bits = static_cast<int64_t>(8 * ElementSize(a.element()));
  const int64_t size = output.size();
  for (int64_t i = 0; i < size; ++i) {
    const int64_t x = LoadInteger(a.data, a.element(), in_a.Next());
    int64_t y = LoadInteger(b.data, b.element(), in_b.Next());
    if (rule.kind == kDivision && y == 0) {
      return Invalid("the integer ", x, " is divided by zero");
    }
    if (rule.function == kPower && y < 0) {
      return Invalid("an integer's exponent is ", y,
                     ", but must not be negative");
    }
    if (rule.function == kShiftRight || rule.function == kShiftLeft ||
        rule.function == kShiftRightRounded) {
      y = std::clamp<int64_t>(y, 0, bits - 1);
    }
    StoreInteger(rule.on_integer(x, y), output.data, output.element(), i);
  }
  return absl::OkStatus();
}

void OnReals(const BinaryRule& rule, const Tensor& a, const Tensor& b,
             const Tensor& output) {
  BroadcastCursor in_a(a.shape, output.shape);
  BroadcastCursor in_b(b.shape, output.shape);
  const Reals x(a);
  const Reals y(b);
  const Reals result(output);
  const int64_t size = output.size();
  for (int64_t i = 0; i < size; ++i) {
    result.Set(i, rule.on_real(x[in_a.Next()], y[in_b.Next()]));
  }
}

void OnInt8(const BinaryRule& rule, FoldedScales scales, const Tensor& a,
            const Tensor& b, const Tensor& output) {
  BroadcastCursor in_a(a.shape, output.shape);
  BroadcastCursor in_b(b.shape, output.shape);
  const Reals result(output);
  const int64_t size = output.size();
  for (int64_t i = 0; i < size; ++i) {
    const float x = a.as<int8_t>()[in_a.Next()] - a.encoding->zero_point();
    const float y = b.as<int8_t>()[in_b.Next()] - b.encoding->zero_point();
    // A product of the integers is exact, so it is scaled afterwards.
    result.SetSteps(i, rule.function == kMultiply
                           ? x * y * (scales.a * scales.b)
                           : rule.on_real(x * scales.a, y * scales.b));
  }
}

}  // namespace

const BinaryRule* FindRule(schema::BinaryFunction function) {
  const auto* rule = std::ranges::find(kRules, function, &BinaryRule::function);
  return rule == std::end(kRules) ? nullptr : rule;
}

std::optional<FoldedScales> FoldScales(schema::BinaryFunction function,
                                       const Encoding& a, const Encoding& b,
                                       const Encoding& result) {
  if (!IsPerTensorInt8(a) || !IsPerTensorInt8(b) || !IsPerTensorInt8(result))
    return std::nullopt;
  const auto moderate = [](double first,
                           double second) -> std::optional<FoldedScales> {
    constexpr double kLimit = 1e15;
    if (std::min(first, second) < 1 / kLimit ||
        std::max(first, second) > kLimit)
      return std::nullopt;
    return FoldedScales{static_cast<float>(first), static_cast<float>(second)};
  };
  const double step = result.scale();
  switch (function) {
    case kAdd:
    case kSubtract:
    case kMinimum:
    case kMaximum:
      return moderate(a.scale() / step, b.scale() / step);
    case kMultiply:
    case kDivide:
    case kPrelu:
      return moderate(a.scale() / step, b.scale());
    case kSquaredDifference:
      return moderate(a.scale() / std::sqrt(step), b.scale() / std::sqrt(step));
    default:
      return std::nullopt;
  }
}

absl::Status Binary(schema::BinaryFunction function, const Tensor& a,
                    const Tensor& b, const Tensor& output) {
  const BinaryRule& rule = *FindRule(function);
  if (IsPlainInteger(*a.encoding)) return OnIntegers(rule, a, b, output);
  if (const auto scales =
          FoldScales(function, *a.encoding, *b.encoding, *output.encoding)) {
    OnInt8(rule, *scales, a, b, output);
  } else {
    OnReals(rule, a, b, output);
  }
  return absl::OkStatus();
}

}  // namespace weebill::ops::reference
