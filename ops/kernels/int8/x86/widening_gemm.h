#ifndef WEEBILL_OPS_KERNELS_INT8_X86_WIDENING_GEMM_H_
#define WEEBILL_OPS_KERNELS_INT8_X86_WIDENING_GEMM_H_

// The exact product without VNNI. vpmaddubsw saturates on all but small
// weights. So both operands become 16 bits wide, and the inner loop is vpmaddwd
// and vpaddd alone. Shifts split a panel's bytes into depths (0, 2) and (1, 3),
// and the input is put in the same order.

#include <immintrin.h>

#include <cstdint>

#include "ops/kernels/int8/loops/gemm.h"
#include "ops/kernels/int8/x86/small_weight_gemm.h"

namespace weebill::ops {
namespace {

// Calls `stage(from, count, index)` on runs of the input, where `index` counts
// elements as if rows had no gaps.
template <typename Stage>
void ForEachInputRun(const Int8Gemm& gemm, Stage stage) {
  if (gemm.input_stride == gemm.depth) {
    return stage(gemm.input, gemm.rows * gemm.depth, 0);
  }
  for (int64_t row = 0; row < gemm.rows; ++row) {
    stage(gemm.input + row * gemm.input_stride, gemm.depth, row * gemm.depth);
  }
}

// 16 bytes, in both halves of `bytes`, as int16 in the order 0, 2, 1, 3.
inline __m256i WidenInputs(__m256i bytes) {
  const __m256i order =
      _mm256_setr_epi8(0, 0, 2, 2, 1, 1, 3, 3, 4, 4, 6, 6, 5, 5, 7, 7, 8, 8, 10,
                       10, 9, 9, 11, 11, 12, 12, 14, 14, 13, 13, 15, 15);
  return _mm256_srai_epi16(_mm256_shuffle_epi8(bytes, order), 8);
}

inline void WidenRun(const int8_t* from, int64_t count, int8_t* to) {
  int64_t i = 0;
  _Pragma("GCC unroll 2") for (; i + 16 <= count; i += 16) {
    StoreAs(
        to + 2 * i,
        WidenInputs(_mm256_broadcastsi128_si256(LoadAs<__m128i>(from + i))));
  }
  for (; i < count; i += 4) {
    StoreAs(to + 2 * i,
            WidenInputs(_mm256_set1_epi32(LoadAs<int32_t>(from + i))));
  }
}

// With `kStaged`, each strip of weights is widened once for all rows. Without,
// it is widened in the inner loop, which is quicker for one or two rows.
template <typename Simd, int kMostRows, bool kStaged>
struct WideningGemm : Simd, GemmDefaults {
  using Sums = typename Simd::Sums;
  using Shorts = typename Simd::Shorts;
  using UnsignedShorts = typename Simd::UnsignedShorts;
  static constexpr int kRows = kMostRows;
  static constexpr int kVectors = 2;
  static constexpr int kStagedInputBytes = 2;
  static constexpr int kStagedWeightBytes = 2 * kVectors * Simd::kLanes;
  static constexpr bool kCentersWeights = true;

  static void StageInput(const Int8Gemm& gemm, GemmOperands& operands) {
    auto* staged = static_cast<int8_t*>(gemm.scratch);
    ForEachInputRun(gemm,
                    [&](const int8_t* from, int64_t count, int64_t index) {
                      WidenRun(from, count, staged + 2 * index);
                    });
    operands.input = staged;
    operands.input_stride = 2 * gemm.depth;
  }

  // The even (0) or odd (1) weights of vector `v` at depth `k`.
  [[gnu::always_inline]] static Shorts Widen(const GemmOperands& in, int64_t k,
                                             int half, int v) {
    const int channel = v * Simd::kLanes;
    const auto bytes = LoadAs<UnsignedShorts>(
        in.weights + channel / 16 * in.panel_bytes + channel % 16 * 4 + k * 16);
    return reinterpret_cast<Shorts>(half == 0 ? bytes << 8 : bytes) >> 8;
  }

  template <int kTileVectors>
  static void StageWeights(int32_t zero_point, int8_t* staged,
                           GemmOperands& operands) {
    if (!kStaged) return;
    const GemmOperands in = operands;
    operands.weights = staged;
    for (int64_t k = 0; k < in.depth; k += 4) {
      Shorts wide[2 * kTileVectors];
      WEEBILL_INT8_UNROLL
      for (int i = 0; i < 2 * kTileVectors; ++i) {
        wide[i] = Widen(in, k, i / kTileVectors, i % kTileVectors);
      }
      WEEBILL_INT8_UNROLL
      for (int i = 0; i < 2 * kTileVectors; ++i, staged += sizeof(Shorts)) {
        StoreAs(staged, wide[i] - static_cast<int16_t>(zero_point));
      }
    }
  }

  template <int kTileRows, int kTileVectors>
  [[gnu::always_inline]] static void Multiply(
      const GemmOperands& in, Sums (&sums)[kTileRows][kTileVectors]) {
    const int8_t* staged = in.weights;
    const int8_t* input = in.input;
    const int8_t* end = input + 2 * in.depth;
    int64_t k = 0;
    do {
      WEEBILL_INT8_UNROLL
      for (int half = 0; half < 2; ++half) {
        Shorts weights[kTileVectors];
        WEEBILL_INT8_UNROLL
        for (int v = 0; v < kTileVectors; ++v) {
          if constexpr (kStaged) {
            weights[v] = LoadAs<Shorts>(staged);
            staged += sizeof(Shorts);
          } else {
            weights[v] = Widen(in, k, half, v);
          }
        }
        WEEBILL_INT8_UNROLL
        for (int r = 0; r < kTileRows; ++r) {
          const auto pair = reinterpret_cast<Shorts>(
              Simd::Broadcast32(input + r * in.input_stride + 4 * half));
          WEEBILL_INT8_UNROLL
          for (int v = 0; v < kTileVectors; ++v) {
            Simd::AddPairs(pair, weights[v], sums[r][v]);
          }
        }
      }
      k += 4;
      input += 8;
    } while (input != end);
  }
};

template <typename Simd, int kRows>
void RunWideningGemm(const Int8Gemm& gemm);

template <typename Simd, int kRows>
constexpr Int8GemmKernel WideningGemmRow(const char* name, Isa isa) {
  return GemmRow<WideningGemm<Simd, kRows, true>>(name, isa,
                                                  RunWideningGemm<Simd, kRows>);
}

template <typename Simd, int kRows>
void RunWideningGemm(const Int8Gemm& gemm) {
  // Shorter sums would not pay for looking at the weights.
  constexpr int64_t kLeastSmallWeightDepth = 64;
  const bool centred = gemm.weight_zero_point == 0;
  if (centred && gemm.rows <= 2) {
    return RunGemm<WideningGemm<Simd, 2, false>>(gemm);
  }
  Int8Gemm rest = gemm;
  if (centred && gemm.depth >= kLeastSmallWeightDepth) {
    static constexpr Int8GemmKernel kTraits =
        WideningGemmRow<Simd, kRows>("", {});
    const int64_t done =
        MultiplySmallWeights<SmallWeightGemm<Simd, Simd::kSmallWeightRows>>(
            gemm, kTraits);
    if (done == gemm.channels) return;
    rest.channels -= done;
    rest.weights += done * gemm.depth;
    rest.offsets += done;
    rest.output = OutputFrom(gemm.output, done);
  }
  RunGemm<WideningGemm<Simd, kRows, true>>(rest);
}

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_X86_WIDENING_GEMM_H_
