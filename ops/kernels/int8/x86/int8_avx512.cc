#include <cstdint>

#include "ops/kernels/int8/loops/depthwise.h"
#include "ops/kernels/int8/table_rows.h"
#include "ops/kernels/int8/x86/avx512_product.h"
#include "ops/kernels/int8/x86/scaler.h"
#include "ops/kernels/int8/x86/widening_gemm.h"

namespace weebill::ops {
namespace {

struct Avx512Depthwise : Avx512Product {
  static constexpr int kPixels = 8;
  static constexpr int kTaps = 2;
  static constexpr int kBytesPerTap = 2;
  static constexpr int kInputShift = 0;

  [[gnu::always_inline]] static void Interleave(
      const int8_t* const (&taps)[kTaps], int8_t* words) {
    const __m512i first = _mm512_cvtepi8_epi32(LoadAs<__m128i>(taps[0]));
    const __m512i second = _mm512_cvtepi8_epi32(LoadAs<__m128i>(taps[1]));
    StoreAs(words, _mm512_mask_blend_epi16(0xAAAAAAAA, first,
                                           _mm512_slli_epi32(second, 16)));
  }

  [[gnu::always_inline]] static void Accumulate(const int8_t* words,
                                                const int8_t* weights,
                                                Sums (&sums)[1]) {
    AddPairs(LoadAs<Shorts>(weights), LoadAs<Shorts>(words), sums[0]);
  }
};

}  // namespace

constinit const Int8GemmKernel kInt8GemmAvx512 =
    WideningGemmRow<Avx512Product, 8>("int8 gemm 8x32 avx512", Isa::kAvx512);
constinit const Int8DepthwiseKernel kInt8DepthwiseAvx512 =
    DepthwiseRow<Avx512Depthwise>("int8 depthwise avx512", Isa::kAvx512);
constinit const RescaleKernel kRescaleAvx512 =
    EvenOddRescaleRow<Avx512Rescale>("rescale avx512", Isa::kAvx512);

}  // namespace weebill::ops
