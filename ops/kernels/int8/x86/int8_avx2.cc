#include <immintrin.h>

#include <cstdint>

#include "ops/kernels/int8/loops/depthwise.h"
#include "ops/kernels/int8/loops/dynamic_range.h"
#include "ops/kernels/int8/loops/int4_gemm.h"
#include "ops/kernels/int8/table_rows.h"
#include "ops/kernels/int8/x86/scaler.h"
#include "ops/kernels/int8/x86/widening_gemm.h"

namespace weebill::ops {
namespace {

template <typename Vector>
__m256i Raw(Vector vector) {
  return reinterpret_cast<__m256i>(vector);
}

struct Avx2 {
  using Sums [[gnu::vector_size(32)]] = uint32_t;
  using Signed [[gnu::vector_size(32)]] = int32_t;
  using Floats [[gnu::vector_size(32)]] = float;
  using Shorts [[gnu::vector_size(32)]] = int16_t;
  using UnsignedShorts [[gnu::vector_size(32)]] = uint16_t;
  using Bytes [[gnu::vector_size(32)]] = uint8_t;
  static constexpr int kLanes = 8;
  static constexpr int kSmallWeightRows = 5;

  struct Limits {
    explicit Limits(const Int8Output& output)
        : zero_point(_mm256_set1_epi16(output.zero_point)),
          min(_mm256_set1_epi8(output.min)),
          max(_mm256_set1_epi8(output.max)) {}
    __m256i zero_point;
    __m256i min;
    __m256i max;
  };

  static Sums Add(Sums a, Sums b) { return a + b; }
  static Sums Splat(int32_t value) {
    return reinterpret_cast<Sums>(_mm256_set1_epi32(value));
  }
  // The float form is a load and nothing more, on every core.
  static __m256 Broadcast32(const int8_t* bytes) {
    return _mm256_set1_ps(LoadAs<float>(bytes));
  }
  static bool AnyAbove(Bytes bytes, uint8_t bound) {
    return _mm256_movemask_epi8(Raw(bytes > bound)) != 0;
  }
  static Shorts MultiplyBytes(Bytes unsigned_bytes, Bytes signed_bytes) {
    return reinterpret_cast<Shorts>(
        _mm256_maddubs_epi16(Raw(unsigned_bytes), Raw(signed_bytes)));
  }
  static Floats ToFloats(Sums sums) { return _mm256_cvtepi32_ps(Raw(sums)); }
  static Sums Scale(Sums sums, Floats scales) {
    return reinterpret_cast<Sums>(_mm256_cvtps_epi32(ToFloats(sums) * scales));
  }

  static __m256i Narrow(Sums a, Sums b, Sums c, Sums d, const Limits& limits) {
    const __m256i bytes =
        _mm256_packs_epi16(_mm256_adds_epi16(_mm256_packs_epi32(Raw(a), Raw(b)),
                                             limits.zero_point),
                           _mm256_adds_epi16(_mm256_packs_epi32(Raw(c), Raw(d)),
                                             limits.zero_point));
    return _mm256_permutevar8x32_epi32(
        _mm256_min_epi8(_mm256_max_epi8(bytes, limits.min), limits.max),
        _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }

  [[gnu::always_inline]] static void AddPairs(Shorts a, Shorts b, Sums& sums) {
    // Left to itself, GCC puts the additions off or copies the sums about, and
    // runs out of registers.
    Sums total = sums;
    asm volatile("vpaddd %1, %0, %0"
                 : "+x"(total)
                 : "x"(_mm256_madd_epi16(Raw(a), Raw(b))));
    sums = total;
  }
};

struct Avx2Rescale : Avx2 {
  using Longs [[gnu::vector_size(32)]] = uint64_t;

  static Longs Odds(Sums v) {
    return reinterpret_cast<Longs>(_mm256_shuffle_epi32(Raw(v), 0xF5));
  }
  static Longs MultiplyLow(Longs a, Longs b) {
    return reinterpret_cast<Longs>(_mm256_mul_epi32(Raw(a), Raw(b)));
  }
  static Sums Merge(Longs evens, Longs odds) {
    return reinterpret_cast<Sums>(
        _mm256_blend_epi32(Raw(evens), Raw(odds), 0xAA));
  }
  static Sums HighHalves(Longs evens, Longs odds) {
    return Merge(Odds(reinterpret_cast<Sums>(evens)), odds);
  }

  static void Widen(const int8_t* from, int32_t zero_point, int shift,
                    int32_t* to) {
    WEEBILL_INT8_UNROLL
    for (int i = 0; i < 16; i += kLanes) {
      const __m256i wide = _mm256_cvtepi8_epi32(_mm_loadu_si64(from + i));
      StoreAs(to + i, _mm256_sllv_epi32(
                          _mm256_sub_epi32(wide, _mm256_set1_epi32(zero_point)),
                          _mm256_set1_epi32(shift)));
    }
  }
};

struct Avx2Product : Avx2 {
  using TileScaler = EvenOddScaler<Avx2Rescale, false, true>;
  using QuickScaler = EvenOddScaler<Avx2Rescale, false, false>;
};

struct Avx2Depthwise : Avx2Product {
  static constexpr int kPixels = 4;
  static constexpr int kTaps = 2;
  static constexpr int kBytesPerTap = 2;
  static constexpr int kInputShift = 0;

  // Broadcast loads and a blend bring the bytes into both halves, so that no
  // shuffle has to cross between them.
  [[gnu::always_inline]] static void Interleave(
      const int8_t* const (&taps)[kTaps], int8_t* words) {
    const __m256i order =
        _mm256_setr_epi8(0, 0, 8, 8, 1, 1, 9, 9, 2, 2, 10, 10, 3, 3, 11, 11, 4,
                         4, 12, 12, 5, 5, 13, 13, 6, 6, 14, 14, 7, 7, 15, 15);
    WEEBILL_INT8_UNROLL
    for (int first = 0; first < 16; first += 8) {
      const __m256d both = _mm256_blend_pd(
          _mm256_set1_pd(LoadAs<double>(taps[0] + first)),
          _mm256_set1_pd(LoadAs<double>(taps[1] + first)), 0b1010);
      StoreAs(words + 4 * first,
              _mm256_srai_epi16(_mm256_shuffle_epi8(Raw(both), order), 8));
    }
  }

  template <int kVectors>
  [[gnu::always_inline]] static void Accumulate(const int8_t* words,
                                                const int8_t* weights,
                                                Sums (&sums)[kVectors]) {
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      AddPairs(LoadAs<Shorts>(weights + v * 32), LoadAs<Shorts>(words + v * 32),
               sums[v]);
    }
  }
};

// Weights of 0 to 15 are too small to saturate vpmaddubsw.
struct Avx2Int4 : Avx2 {
  static constexpr int kRows = 3;
  static constexpr int kWeightShift = 8;
  struct Weights {
    __m256i first;
    __m256i second;
  };

  static Weights Unpack(const int8_t* bytes) {
    const UnsignedShorts both = LoadAs<UnsignedShorts>(bytes) ^ 0x8888;
    return {Raw(both & 0x0F0F), Raw(both >> 4 & 0x0F0F)};
  }
  static Weights Broadcast(const int8_t* bytes) {
    return {Raw(Broadcast32(bytes)), Raw(Broadcast32(bytes + 4))};
  }
  [[gnu::always_inline]] static Sums Dot(Sums sums, const Weights& weights,
                                         const Weights& inputs) {
    const __m256i quads =
        _mm256_add_epi16(_mm256_maddubs_epi16(weights.first, inputs.first),
                         _mm256_maddubs_epi16(weights.second, inputs.second));
    AddPairs(reinterpret_cast<Shorts>(quads), Shorts{} + 1, sums);
    return sums;
  }
};

}  // namespace

constinit const Int8GemmKernel kInt8GemmAvx2 =
    WideningGemmRow<Avx2Product, 6>("int8 gemm 6x16 avx2", Isa::kAvx2);
constinit const Int4GemmKernel kInt4GemmAvx2 =
    Int4GemmRow<Avx2Int4>("int4 gemm 3x16 avx2", Isa::kAvx2);
constinit const Int8DepthwiseKernel kInt8DepthwiseAvx2 =
    DepthwiseRow<Avx2Depthwise>("int8 depthwise avx2", Isa::kAvx2);
constinit const DynamicRangeKernel kDynamicRangeAvx2 =
    DynamicRangeRow<Avx2>("dynamic range avx2", Isa::kAvx2);
constinit const RescaleKernel kRescaleAvx2 =
    EvenOddRescaleRow<Avx2Rescale>("rescale avx2", Isa::kAvx2);

}  // namespace weebill::ops
