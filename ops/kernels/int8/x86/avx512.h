#ifndef WEEBILL_OPS_KERNELS_INT8_X86_AVX512_H_
#define WEEBILL_OPS_KERNELS_INT8_X86_AVX512_H_

// GCC 12 warns of the undefined vectors in its own intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop

#include <cstdint>

#include "ops/kernels/int8/arithmetic.h"
#include "ops/kernels/int8/output.h"

namespace weebill::ops {
namespace {

template <typename Vector>
__m512i Raw(Vector vector) {
  return reinterpret_cast<__m512i>(vector);
}

// Transposes the 4 by 4 matrix of 32-bit lanes.
inline __m512i TransposeLanes(__m512i lanes) {
  return _mm512_permutexvar_epi32(
      _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
      lanes);
}

struct Avx512 {
  using Sums [[gnu::vector_size(64)]] = uint32_t;
  using Floats [[gnu::vector_size(64)]] = float;
  using Shorts [[gnu::vector_size(64)]] = int16_t;
  using UnsignedShorts [[gnu::vector_size(64)]] = uint16_t;
  using Bytes [[gnu::vector_size(64)]] = uint8_t;
  static constexpr int kLanes = 16;
  static constexpr int kSmallWeightRows = 8;

  struct Limits {
    explicit Limits(const Int8Output& output)
        : zero_point(_mm512_set1_epi16(output.zero_point)),
          min(_mm512_set1_epi8(output.min)),
          max(_mm512_set1_epi8(output.max)) {}
    __m512i zero_point;
    __m512i min;
    __m512i max;
  };

  static Sums Add(Sums a, Sums b) { return a + b; }
  static Sums Splat(int32_t value) {
    return reinterpret_cast<Sums>(_mm512_set1_epi32(value));
  }
  static Sums Broadcast32(const int8_t* bytes) {
    return Splat(LoadAs<int32_t>(bytes));
  }
  static bool AnyAbove(Bytes bytes, uint8_t bound) {
    return _mm512_cmpgt_epu8_mask(Raw(bytes), Raw(Bytes{} + bound)) != 0;
  }
  static Shorts MultiplyBytes(Bytes unsigned_bytes, Bytes signed_bytes) {
    return reinterpret_cast<Shorts>(
        _mm512_maddubs_epi16(Raw(unsigned_bytes), Raw(signed_bytes)));
  }
  static Sums Scale(Sums sums, Floats scales) {
    return reinterpret_cast<Sums>(_mm512_cvtps_epi32(
        _mm512_mul_ps(_mm512_cvtepi32_ps(Raw(sums)), scales)));
  }

  static __m512i Narrow(Sums a, Sums b, Sums c, Sums d, const Limits& limits) {
    const __m512i bytes =
        _mm512_packs_epi16(_mm512_adds_epi16(_mm512_packs_epi32(Raw(a), Raw(b)),
                                             limits.zero_point),
                           _mm512_adds_epi16(_mm512_packs_epi32(Raw(c), Raw(d)),
                                             limits.zero_point));
    return TransposeLanes(
        _mm512_min_epi8(_mm512_max_epi8(bytes, limits.min), limits.max));
  }

  [[gnu::always_inline]] static void AddPairs(Shorts a, Shorts b, Sums& sums) {
    // In assembly, for the same reason as with AVX2.
    Sums total = sums;
    asm volatile("vpaddd %1, %0, %0"
                 : "+v"(total)
                 : "v"(_mm512_madd_epi16(Raw(a), Raw(b))));
    sums = total;
  }
};

// See `scaler.h`.
struct Avx512Rescale : Avx512 {
  using Signed [[gnu::vector_size(64)]] = int32_t;
  using Longs [[gnu::vector_size(64)]] = uint64_t;

  static Longs Odds(Sums v) {
    return reinterpret_cast<Longs>(_mm512_shuffle_epi32(Raw(v), _MM_PERM_DDBB));
  }
  static Longs MultiplyLow(Longs a, Longs b) {
    return reinterpret_cast<Longs>(_mm512_mul_epi32(Raw(a), Raw(b)));
  }
  static Sums Merge(Longs evens, Longs odds) {
    return reinterpret_cast<Sums>(
        _mm512_mask_blend_epi32(0xAAAA, Raw(evens), Raw(odds)));
  }
  static Sums HighHalves(Longs evens, Longs odds) {
    return reinterpret_cast<Sums>(_mm512_mask_shuffle_epi32(
        Raw(odds), 0x5555, Raw(evens), _MM_PERM_DDBB));
  }

  static void Widen(const int8_t* from, int32_t zero_point, int shift,
                    int32_t* to) {
    const __m512i wide = _mm512_cvtepi8_epi32(LoadAs<__m128i>(from));
    StoreAs(to, _mm512_sllv_epi32(
                    _mm512_sub_epi32(wide, _mm512_set1_epi32(zero_point)),
                    _mm512_set1_epi32(shift)));
  }
};

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_X86_AVX512_H_
