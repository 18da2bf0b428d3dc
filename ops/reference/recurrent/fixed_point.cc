#include "ops/reference/recurrent/fixed_point.h"

#include <cmath>
#include <cstdlib>

namespace weebill::ops::reference {
namespace {

// 1 with two bits before the point.
constexpr int kOneOfFour = 1 << 13;

int Fixed(double value, int fraction_bits = kFractionBits) {
  return static_cast<int>(std::lround(std::ldexp(value, fraction_bits)));
}

// The product has as many bits before the point as the two together.
int Multiply(int a, int b) {
  return (a * b + (1 << (kFractionBits - 1))) >> kFractionBits;
}

// exp(x) for x in -1/4..0, by its Taylor series around -1/8.
int ExpNearZero(int value) {
  const int x = value + Fixed(0.125);
  const int square = Multiply(x, x);
  const int higher_powers =
      Multiply(square, x) + RoundedShift(Multiply(square, square), 2);
  const int series =
      x + RoundedShift(Multiply(higher_powers, Fixed(1.0 / 3)) + square, 1);
  const int centre = Fixed(std::exp(-0.125));
  return Saturate<int16_t>(centre + Multiply(centre, series));
}

// Each whole quarter, half, one and so on in a negative `value` is a factor.
int ExpOfNegative(int value, int integer_bits) {
  const int quarter = 1 << (kFractionBits - integer_bits - 2);
  const int near_zero = (value & (quarter - 1)) - quarter;
  int result = ExpNearZero(near_zero * (1 << integer_bits));
  int quarters = (near_zero - value) / quarter;
  for (double part = 0.25; quarters != 0; quarters /= 2, part *= 2) {
    if (quarters % 2 != 0) result = Multiply(result, Fixed(std::exp(-part)));
  }
  return result;
}

// 2 / (1 + x), with two bits before the point, by three of Newton's steps.
int TwoOverOnePlus(int x) {
  const int half_sum = (x + kAlmostOne + 1) / 2;
  int result = Fixed(48.0 / 17, 13) + Multiply(half_sum, Fixed(-32.0 / 17, 13));
  for (int step = 0; step < 3; ++step) {
    result += 4 * Multiply(result, kOneOfFour - Multiply(half_sum, result));
  }
  return result;
}

int16_t Sigmoid(int x, int integer_bits) {
  if (x == 0) return Fixed(0.5);
  const int16_t upper = Saturate<int16_t>(
      2 * TwoOverOnePlus(ExpOfNegative(-std::abs(x), integer_bits)));
  return x > 0 ? upper : kAlmostOne - upper;
}

int16_t Tanh(int x, int integer_bits) {
  if (x == 0) return 0;
  // One more bit before the point doubles the argument.
  const int exponential = ExpOfNegative(-std::abs(x), integer_bits + 1);
  const int16_t magnitude =
      Saturate<int16_t>(4 * (TwoOverOnePlus(exponential) - kOneOfFour));
  return x > 0 ? magnitude : -magnitude;
}

}  // namespace

Rescaler::Rescaler(double factor) {
  constexpr int kBits = 31;
  int exponent = 0;
  multiplier_ = std::llround(std::ldexp(std::frexp(factor, &exponent), kBits));
  if (multiplier_ == int64_t{1} << kBits) {
    multiplier_ /= 2;
    ++exponent;
  }
  if (exponent < -kBits) multiplier_ = 0;
  left_shift_ = std::clamp(exponent, 0, kBits);
  right_shift_ = std::clamp(-exponent, 0, kBits);
}

void FixedSigmoid(const int16_t* input, int integer_bits, int64_t count,
                  int16_t* output) {
  for (int64_t i = 0; i < count; ++i)
    output[i] = Sigmoid(input[i], integer_bits);
}

void FixedTanh(const int16_t* input, int integer_bits, int64_t count,
               int16_t* output) {
  for (int64_t i = 0; i < count; ++i) output[i] = Tanh(input[i], integer_bits);
}

void FixedNormalize(const int16_t* weights, const int32_t* bias,
                    float weight_scale, int64_t count, int16_t* values) {
  // The mean and the normalized values have this many bits after the point.
  constexpr int kExtraBits = 10;
  constexpr int64_t kUnit = 1 << kExtraBits;
  int64_t sum = 0;
  int64_t squares = 0;
  for (int64_t i = 0; i < count; ++i) {
    sum += values[i];
    squares += values[i] * values[i];
  }
  const int64_t mean = sum * kUnit / count;
  // LiteRT truncates 1 / count, and has this stand-in for no variance at all.
  const int64_t spread =
      (squares * (kUnit * kUnit / count) - mean * mean) / (kUnit * kUnit);
  const double variance = spread >= 1
                              ? static_cast<double>(spread)
                              : std::max(1.0, std::floor(1e4 * weight_scale));

  const Rescaler normalize(1 / std::sqrt(variance));
  const Rescaler to_gate(
      std::ldexp(double{weight_scale}, kFractionBits - kGateIntegerBits));
  for (int64_t i = 0; i < count; ++i) {
    const int64_t weighted =
        normalize(values[i] * kUnit - mean) * weights[i] + bias[i];
    values[i] = Saturate<int16_t>(
        to_gate(Saturate<int32_t>(RoundedShift(weighted, kExtraBits))));
  }
}

}  // namespace weebill::ops::reference
