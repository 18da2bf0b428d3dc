// vpdpbusd multiplies unsigned bytes by signed ones, so inputs are raised by
// 128 as they are staged.

#include <cstdint>

#include "ops/kernels/int8/loops/depthwise.h"
#include "ops/kernels/int8/table_rows.h"
#include "ops/kernels/int8/x86/avx512_product.h"
#include "ops/kernels/int8/x86/widening_gemm.h"

namespace weebill::ops {
namespace {

struct Vnni : Avx512Product {
  static __m512i Raise(__m512i bytes) {
    return _mm512_xor_si512(bytes, _mm512_set1_epi8(-128));
  }
  // Up to 64 bytes, raised. Lanes past `count` are 128, and are not read.
  static __m512i LoadRaised(const int8_t* from, int64_t count) {
    return Raise(_mm512_maskz_loadu_epi8(
        _bzhi_u64(~uint64_t{0}, Smaller(count, 64)), from));
  }
  // GCC 12 copies each sum to another register and back around the intrinsic.
  [[gnu::always_inline]] static void AddQuads(Sums inputs, Sums weights,
                                              Sums& sums) {
    Sums total = sums;
    asm("vpdpbusd %2, %1, %0" : "+v"(total) : "v"(inputs), "v"(weights));
    sums = total;
  }
};

struct VnniGemm : Vnni, GemmDefaults {
  static constexpr int kRows = 8;
  static constexpr int kVectors = 2;
  static constexpr int kInputShift = 128;
  static constexpr int kStagedInputBytes = 1;

  static void StageInput(const Int8Gemm& gemm, GemmOperands& operands) {
    auto* staged = static_cast<int8_t*>(gemm.scratch);
    ForEachInputRun(
        gemm, [&](const int8_t* from, int64_t count, int64_t index) {
          for (int64_t i = 0; i < count; i += 64) {
            StoreAs(staged + index + i, LoadRaised(from + i, count - i));
          }
        });
    operands.input = staged;
    operands.input_stride = gemm.depth;
  }

  static int64_t SumRow(const int8_t* row, int64_t depth) {
    const __m512i zero = _mm512_setzero_si512();
    __m512i sums = zero;
    for (int64_t k = 0; k < depth; k += 64) {
      sums = _mm512_add_epi64(
          sums, _mm512_sad_epu8(LoadRaised(row + k, depth - k), zero));
    }
    return _mm512_reduce_add_epi64(sums) - 128 * RoundUpTo(depth, 64);
  }

  template <int kTileRows, int kTileVectors>
  [[gnu::always_inline]] static void Multiply(
      const GemmOperands& in, Sums (&sums)[kTileRows][kTileVectors]) {
    for (int64_t k = 0; k < in.depth; k += 4) {
      WEEBILL_INT8_UNROLL
      for (int i = 0; i < kTileRows * kTileVectors; ++i) {
        const int r = i / kTileVectors;
        const int v = i % kTileVectors;
        AddQuads(Broadcast32(in.input + r * in.input_stride + k),
                 LoadAs<Sums>(in.weights + v * in.panel_bytes + k * 16),
                 sums[r][v]);
      }
    }
  }
};

struct VnniDepthwise : Vnni {
  static constexpr int kPixels = 8;
  static constexpr int kTaps = 4;
  static constexpr int kBytesPerTap = 1;
  static constexpr int kInputShift = 128;

  [[gnu::always_inline]] static void Interleave(
      const int8_t* const (&taps)[kTaps], int8_t* words) {
    __m512i all = _mm512_broadcast_i32x4(LoadAs<__m128i>(taps[0]));
    all = _mm512_inserti32x4(all, LoadAs<__m128i>(taps[1]), 1);
    all = _mm512_inserti32x4(all, LoadAs<__m128i>(taps[2]), 2);
    all = _mm512_inserti32x4(all, LoadAs<__m128i>(taps[3]), 3);
    const __m512i transpose_bytes =
        _mm512_setr4_epi32(0x0C080400, 0x0D090501, 0x0E0A0602, 0x0F0B0703);
    StoreAs(words,
            Raise(_mm512_shuffle_epi8(TransposeLanes(all), transpose_bytes)));
  }

  [[gnu::always_inline]] static void Accumulate(const int8_t* words,
                                                const int8_t* weights,
                                                Sums (&sums)[1]) {
    AddQuads(LoadAs<Sums>(words), LoadAs<Sums>(weights), sums[0]);
  }
};

}  // namespace

constinit const Int8GemmKernel kInt8GemmAvx512Vnni =
    GemmRow<VnniGemm>("int8 gemm 8x32 avx512-vnni", Isa::kAvx512Vnni);
constinit const Int8DepthwiseKernel kInt8DepthwiseAvx512Vnni =
    DepthwiseRow<VnniDepthwise>("int8 depthwise avx512-vnni", Isa::kAvx512Vnni);

}  // namespace weebill::ops
