#ifndef WEEBILL_OPS_KERNELS_ELEMENTWISE_VECTOR_MATH_H_
#define WEEBILL_OPS_KERNELS_ELEMENTWISE_VECTOR_MATH_H_

// Approximations for `_simd.cc` files. Each is within 1e-5 of the true value,
// relatively, except that results below the normal floats become zero.

#include "ops/kernels/elementwise/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {

inline constexpr int kMantissaBits = 23;
inline constexpr float kLn2 = 0.693147181F;
// Below this, exp(x) is no normal float.
inline constexpr float kLeastExpArgument = -87.33654F;

// The coefficients start with that of the highest power.
template <size_t kCount>
HWY_INLINE Floats Polynomial(Floats x, const float (&coefficients)[kCount]) {
  Floats sum = Splat(coefficients[0]);
  WEEBILL_UNROLL
  for (size_t i = 1; i < kCount; ++i)
    sum = hn::MulAdd(sum, x, Splat(coefficients[i]));
  return sum;
}

// exp(x) = 2^n * (1 + excess), for a whole n.
struct ExpParts {
  Ints biased_n;  // Its low 9 bits are n + 127.
  Floats excess;
};

HWY_INLINE ExpParts SplitExp(Floats x) {
  // Adding this leaves no bits for a fraction.
  const Floats shifter = Splat(0x1.8p23F + 127);
  const Floats shifted = hn::MulAdd(x, Splat(1.44269504F), shifter);
  const Floats n = shifted - shifter;
  // ln 2 in two parts, the first so short that its multiples are exact.
  Floats r = hn::NegMulAdd(n, Splat(0.693359375F), x);
  r = hn::NegMulAdd(n, Splat(-2.12194440e-4F), r);
  // A minimax fit of (exp(r) - 1 - r) / r^2, for |r| up to ln(2) / 2.
  constexpr float kFit[] = {0.00834127329F, 0.0418340825F, 0.166667745F,
                            0.499997497F};
  return {hn::BitCast(IntTag(), shifted),
          hn::MulAdd(Polynomial(r, kFit), r * r, r)};
}

HWY_INLINE Floats PowerOfTwo(Ints biased_exponent) {
  return hn::BitCast(FloatTag(), hn::ShiftLeft<kMantissaBits>(biased_exponent));
}

HWY_INLINE Floats ExpOfNonPositive(Floats x) {
  const ExpParts parts = SplitExp(x);
  const Floats power = PowerOfTwo(parts.biased_n);
  return hn::IfThenZeroElse(x < Splat(kLeastExpArgument),
                            hn::MulAdd(parts.excess, power, power));
}

HWY_INLINE Floats ExpMinusOneOfNonPositive(Floats x) {
  const ExpParts parts = SplitExp(AtLeast(x, Splat(-20)));
  const Floats power = PowerOfTwo(parts.biased_n);
  return hn::MulAdd(parts.excess, power, power - Splat(1));
}

HWY_INLINE Floats Exp(Floats x) {
  const ExpParts parts = SplitExp(AtMost(x, Splat(89)));
  // 2^128 is no float, though a result just below it is.
  const Ints biased_n = hn::And(parts.biased_n, SplatInt(0x1FF));
  const Ints capped = hn::Min(biased_n, SplatInt(254));
  const Floats result = (parts.excess + Splat(1)) * PowerOfTwo(capped) *
                        PowerOfTwo(biased_n - capped + SplatInt(127));
  return hn::IfThenZeroElse(x < Splat(kLeastExpArgument), result);
}

HWY_INLINE Floats MinusAbs(Floats x) { return hn::Or(x, Splat(-0.0F)); }

HWY_INLINE Floats Sigmoid(Floats x) {
  const Floats e = ExpOfNonPositive(MinusAbs(x));
  return hn::IfThenElse(x < Splat(0), e, Splat(1)) / (e + Splat(1));
}

HWY_INLINE Floats Tanh(Floats x) {
  const Floats e = ExpMinusOneOfNonPositive(MinusAbs(x + x));
  return hn::CopySign(e / (e + Splat(2)), x);
}

// The chance that a standard normal variable is below x.
HWY_INLINE Floats NormalCdf(Floats x) {
  // A minimax fit of tail * exp(x^2 / 2) / t, for |x| up to 13.3.
  constexpr float kFit[] = {0.0360366553F, -0.158714905F, 0.208966523F,
                            -0.056097433F, 0.129844129F,  0.0995228738F,
                            0.120816916F,  0.119625166F};
  const Floats t = Splat(1) / hn::MulAdd(hn::Abs(x), Splat(0.3F), Splat(1));
  const Floats tail =
      ExpOfNonPositive(x * x * Splat(-0.5F)) * (t * Polynomial(t, kFit));
  return hn::IfThenElse(x < Splat(0), tail, Splat(1) - tail);
}

HWY_INLINE Floats Log(Floats x) {
  // x = 2^n * m, with m between the square roots of 1/2 and 2.
  const Ints bits = hn::BitCast(IntTag(), hn::Abs(x));
  const Ints n = hn::ShiftRight<kMantissaBits>(bits - SplatInt(0x3F3504F3));
  const Floats m =
      hn::BitCast(FloatTag(), bits - hn::ShiftLeft<kMantissaBits>(n));
  // log(m) = 2 * atanh(s), whose series converges quickly.
  const Floats s = (m - Splat(1)) / (m + Splat(1));
  constexpr float kSeries[] = {2.0F / 7, 2.0F / 5, 2.0F / 3, 2};
  Floats result =
      hn::MulAdd(ToFloats(n), Splat(kLn2), s * Polynomial(s * s, kSeries));
  result = hn::IfThenElse(x < Splat(kInfinity), result, x);
  result = hn::IfThenElse(x < Splat(0x1p-126F), Splat(-kInfinity), result);
  return hn::IfThenElse(x < Splat(0), Splat(__builtin_nanf("")), result);
}

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();

#endif  // WEEBILL_OPS_KERNELS_ELEMENTWISE_VECTOR_MATH_H_
