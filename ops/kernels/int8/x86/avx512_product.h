#ifndef WEEBILL_OPS_KERNELS_INT8_X86_AVX512_PRODUCT_H_
#define WEEBILL_OPS_KERNELS_INT8_X86_AVX512_PRODUCT_H_

// How the tiles of AVX-512 products apply fixed-point scales.

#include <cstdint>

#include "ops/kernels/int8/x86/avx512.h"
#include "ops/kernels/int8/x86/scaler.h"

namespace weebill::ops {
namespace {

// Exact fixed-point scaling in four float instructions, where integers take
// seven. It is for results that are then saturated to int8.
//
// The result is floor(v * scale + rounding). The scale is split into `coarse`,
// a multiple of 2^-23, and the `fine` rest, and every step rounds down:
//
//   small = v * fine + rounding
//   result = floor(v * coarse + small)
//
// With a scale from 2^-15 to 1/2 and a result within 300 of zero, floats hold
// the constants and v exactly, and `small` lies within 2 of zero. So rounding
// it crosses no multiple of 2^-23, and the sum, of which `v * coarse` is such a
// multiple, crosses no integer. Larger results saturate, whatever their error.
class SplitScaler {
 public:
  using Sums = Avx512::Sums;

  // Shifts must be above 31. Returns false if a scale is too small.
  bool Set(const int32_t* multipliers, const int32_t* shifts,
           bool double_round) {
    const auto factors = LoadAs<Sums>(multipliers);
    const auto counts = LoadAs<Sums>(shifts);
    const auto unit = reinterpret_cast<Floats>((kExponentBias - counts) << 23);
    // A shift of 32 or more leaves no bits.
    const __m512i fine_bits = Raw(counts - kCoarseBits);
    const __m512i coarse = _mm512_sllv_epi32(
        _mm512_srlv_epi32(Raw(factors), fine_bits), fine_bits);
    coarse_ = _mm512_cvtepi32_ps(coarse) * unit;
    fine_ = _mm512_cvtepi32_ps(_mm512_sub_epi32(Raw(factors), coarse)) * unit;
    rounding_ = 0.5F + unit * (double_round ? 0x1p30F : 0.0F);
    return _mm512_cmp_ps_mask(coarse_, _mm512_set1_ps(0x1p-15F), _CMP_LT_OQ) ==
           0;
  }

  Sums operator()(Sums values) const {
    constexpr int kDown = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;
    const __m512 v = _mm512_cvtepi32_ps(Raw(values));
    const __m512 small = _mm512_fmadd_round_ps(v, fine_, rounding_, kDown);
    return reinterpret_cast<Sums>(_mm512_cvt_roundps_epi32(
        _mm512_fmadd_round_ps(v, coarse_, small, kDown), kDown));
  }

 private:
  using Floats = Avx512::Floats;
  static constexpr int kCoarseBits = 23;
  static constexpr int kExponentBias = 127;

  Floats coarse_;
  Floats fine_;
  Floats rounding_;
};

struct Avx512Product : Avx512 {
  using TileScaler = EvenOddScaler<Avx512Rescale, false, true>;
  using QuickScaler = SplitScaler;
};

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_X86_AVX512_PRODUCT_H_
