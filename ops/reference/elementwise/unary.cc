#include "ops/reference/elementwise/unary.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "ops/reference/elementwise/convert.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::ops::reference {
namespace {

using enum schema::UnaryFunction;
using In = const UnaryArguments&;

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// A closed gate gives zero for minus infinity too.
double Gated(double x, double gate) { return gate == 0 ? -0.0 : x * gate; }

double GeluTanh(In in) {
  const double inner = in.x + 0.044715 * in.x * in.x * in.x;
  return Gated(in.x, Sigmoid(2 * std::sqrt(2 / std::numbers::pi) * inner));
}

int64_t Same(int64_t x, bool /*is_unsigned*/) { return x; }
int64_t Times(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * b);
}
int64_t Sign(int64_t x, bool is_unsigned) {
  if (x == 0) return 0;
  return x > 0 || is_unsigned ? 1 : -1;
}

constexpr UnaryRule kRules[] = {
    {kConvert, [](In in) { return in.x; }, Same},
    {kClamp, [](In in) { return std::clamp(in.x, in.alpha, in.beta); }, Same},
    {kAbs, [](In in) { return std::abs(in.x); },
     [](int64_t x, bool is_unsigned) {
       return Times(x, Sign(x, is_unsigned));
     }},
    {kNegate, [](In in) { return -in.x; },
     [](int64_t x, bool) { return Times(x, -1); }},
    {kSigmoid, [](In in) { return Sigmoid(in.x); }},
    {kTanh, [](In in) { return std::tanh(in.x); }},
    {kHardSwish,
     [](In in) { return Gated(in.x, std::clamp(in.x + 3, 0.0, 6.0) / 6); }},
    {kLeakyRelu, [](In in) { return in.x < 0 ? in.x * in.alpha : in.x; }},
    {kElu, [](In in) { return in.x < 0 ? std::expm1(in.x) * in.alpha : in.x; }},
    {kGelu,
     [](In in) {
       return Gated(in.x, std::erfc(-in.x / std::numbers::sqrt2) / 2);
     }},
    {kGeluTanh, GeluTanh},
    {kSwish, [](In in) { return Gated(in.x, Sigmoid(in.x)); }},
    {kExp, [](In in) { return std::exp(in.x); }},
    {kLog, [](In in) { return std::log(in.x); }},
    {kSqrt, [](In in) { return std::sqrt(in.x); }},
    {kRsqrt, [](In in) { return 1 / std::sqrt(in.x); }},
    {kSquare, [](In in) { return in.x * in.x; },
     [](int64_t x, bool) { return Times(x, x); }},
    {kSign,
     [](In in) { return std::abs(in.x) > 0 ? std::copysign(1.0, in.x) : in.x; },
     Sign},
    {kSin, [](In in) { return std::sin(in.x); }},
    {kCos, [](In in) { return std::cos(in.x); }},
    {kFloor, [](In in) { return std::floor(in.x); }, Same},
    {kCeil, [](In in) { return std::ceil(in.x); }, Same},
    {kRound, [](In in) { return std::rint(in.x); }, Same},
    {kNot, nullptr, [](int64_t x, bool) { return ~x; }},
    {kHardSigmoid,
     [](In in) { return std::clamp(in.alpha * in.x + in.beta, 0.0, 1.0); }},
    {kSoftplus,
     [](In in) {
       return std::max(in.x, 0.0) + std::log1p(std::exp(-std::abs(in.x)));
     }},
    {kErf, [](In in) { return std::erf(in.x); }},
    {kTan, [](In in) { return std::tan(in.x); }},
    {kAsin, [](In in) { return std::asin(in.x); }},
    {kAcos, [](In in) { return std::acos(in.x); }},
    {kAtan, [](In in) { return std::atan(in.x); }},
    {kSinh, [](In in) { return std::sinh(in.x); }},
    {kCosh, [](In in) { return std::cosh(in.x); }},
    {kAsinh, [](In in) { return std::asinh(in.x); }},
    {kAcosh, [](In in) { return std::acosh(in.x); }},
    {kAtanh, [](In in) { return std::atanh(in.x); }},
    {kLeadingZeros, nullptr,
     [](int64_t x, bool) -> int64_t { return std::countl_zero<uint64_t>(x); }},
};

void OnIntegers(const schema::UnaryT& attrs, const Tensor& input,
                const Tensor& output) {
  const ElementType element = input.element();
  const UnaryRule& rule = *FindRule(attrs.function);
  const int64_t size = input.size();
  for (int64_t i = 0; i < size; ++i) {
    const double real = LoadNumber(input.data, element, i);
    if (attrs.function == kClamp && (real < attrs.alpha || real > attrs.beta)) {
      Reals(output).Set(i, rule.on_real({real, attrs.alpha, attrs.beta}));
      continue;
    }
    int64_t result = rule.on_integer(LoadInteger(input.data, element, i),
                                     element == ElementType::kUint64);
    if (element == ElementType::kBool) result &= 1;
    if (attrs.function == kLeadingZeros) {
      const auto bits = static_cast<int64_t>(8 * ElementSize(element));
      result = std::max<int64_t>(result - (64 - bits), 0);
    }
    StoreInteger(result, output.data, element, i);
  }
}

}  // namespace

const UnaryRule* FindRule(schema::UnaryFunction function) {
  const auto* rule = std::ranges::find(kRules, function, &UnaryRule::function);
  return rule == std::end(kRules) ? nullptr : rule;
}

void Unary(const schema::UnaryT& attrs, const Tensor& input,
           const Tensor& output) {
  if (attrs.function == kConvert) return Convert(input, output);
  if (IsPlainInteger(*input.encoding)) return OnIntegers(attrs, input, output);
  const UnaryRule& rule = *FindRule(attrs.function);
  const Reals from(input);
  const Reals to(output);
  const int64_t size = input.size();
  for (int64_t i = 0; i < size; ++i) {
    to.Set(i, rule.on_real({from[i], attrs.alpha, attrs.beta}));
  }
}

}  // namespace weebill::ops::reference
