#ifndef WEEBILL_OPS_KERNELS_INT8_X86_SCALER_H_
#define WEEBILL_OPS_KERNELS_INT8_X86_SCALER_H_

// Fixed-point scaling on x86, where even and odd lanes take turns in 64 bits.
// The instruction set's class has `Signed` and `Longs`, and
//
//   Longs Odds(v)                each odd lane, in the low half of a long
//   Longs MultiplyLow(a, b)      of the signed low halves
//   Sums Merge(evens, odds)      the low halves of one, the high of the other
//   Sums HighHalves(evens, odds)

#include <cstdint>

#include "ops/kernels/int8/loops/rescale.h"

namespace weebill::ops {
namespace {

// Without `kAnyShift`, shifts must be above 31. Without `kBySign`, negative
// values are rounded as positive ones are.
template <typename Simd, bool kAnyShift, bool kBySign>
class EvenOddScaler {
 public:
  using Sums = typename Simd::Sums;

  // Returns true, as a `QuickScaler` that takes every scale.
  bool Set(const int32_t* multipliers, const int32_t* shifts,
           bool double_round) {
    const auto factors = LoadAs<Sums>(multipliers);
    const auto counts = LoadAs<Longs>(shifts);
    even_.Set(reinterpret_cast<Longs>(factors), counts & 63, double_round);
    odd_.Set(Simd::Odds(factors), counts >> 32, double_round);
    // Up to 32 bits of the shift are done in the longs.
    last_shift_ = reinterpret_cast<Signed>(counts) - 32;
    if (!kAnyShift) return true;
    const Signed spare = last_shift_ < 0 ? -last_shift_ : 0;
    last_shift_ += spare;
    even_shift_ = 32 - (reinterpret_cast<Longs>(spare) & 63);
    odd_shift_ = reinterpret_cast<Longs>(spare) >> 32;
    return true;
  }

  Sums operator()(Sums values) const {
    const Longs evens = even_(reinterpret_cast<Longs>(values));
    const Longs odds = odd_(Simd::Odds(values));
    const Sums merged =
        kAnyShift ? Simd::Merge(evens >> even_shift_, odds << odd_shift_)
                  : Simd::HighHalves(evens, odds);
    return reinterpret_cast<Sums>(reinterpret_cast<Signed>(merged) >>
                                  last_shift_);
  }

 private:
  using Longs = typename Simd::Longs;
  using Signed = typename Simd::Signed;

  // Multiplies half of the lanes, and adds what rounds them.
  struct Half {
    void Set(Longs factors, Longs shifts, bool double_round) {
      const Longs half = (Longs{} + 1) << (shifts - 1);
      Longs extra = Longs{} + (double_round ? 1 << 30 : 0);
      if (kAnyShift) extra &= -(shifts >> 5);  // All ones from 32 on.
      multipliers = factors;
      rounding = half + extra;
      sign_bit = extra + extra;
    }
    // A negative value's sign bit is worth just what its rounding is less.
    Longs operator()(Longs values) const {
      const Longs sum = Simd::MultiplyLow(values, multipliers) + rounding;
      return kBySign ? sum - (values & sign_bit) : sum;
    }

    Longs multipliers;
    Longs rounding;
    Longs sign_bit;  // Of the low half, or zero for a single rounding.
  };

  Half even_;
  Half odd_;
  Longs even_shift_;
  Longs odd_shift_;
  Signed last_shift_;
};

template <typename Simd>
constexpr RescaleKernel EvenOddRescaleRow(const char* name, Isa isa) {
  using Unsigned = EvenOddScaler<Simd, false, false>;
  return RescaleRow<Simd, EvenOddScaler<Simd, true, true>, Unsigned,
                    EvenOddScaler<Simd, false, true>, Unsigned>(name, isa);
}

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_X86_SCALER_H_
