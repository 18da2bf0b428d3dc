// For cores without dot products.

#include <cstdint>

#include "ops/kernels/int8/loops/depthwise.h"
#include "ops/kernels/int8/loops/gemm.h"
#include "ops/kernels/int8/loops/int4_gemm.h"
#include "ops/kernels/int8/neon/neon.h"
#include "ops/kernels/int8/table_rows.h"

namespace weebill::ops {
namespace {

// A `Pin` that only Clang needs, and that would spoil GCC's order.
template <typename Vector>
[[gnu::always_inline]] inline void PinForClang(
    [[maybe_unused]] Vector& vector) {
#if defined(__clang__)
  Pin(vector);
#endif
}

// Panels are two deep, so that sadalp leaves one channel in each lane. With
// `kPairs`, one sadalp serves two multiplies.
template <bool kPairs>
struct NeonGemm : Neon, GemmDefaults {
  static constexpr int kRows = 4;
  static constexpr int kVectors = 4;
  static constexpr int kDepthGroup = 2;
  static constexpr bool kAddsPairs = kPairs;

  // Four steps of the depth, of one row.
  struct Pairs {
    explicit Pairs(const int8_t* bytes)
        : of{vreinterpretq_s8_s16(vdupq_n_s16(LoadAs<int16_t>(bytes))),
             vreinterpretq_s8_s16(vdupq_n_s16(LoadAs<int16_t>(bytes + 2)))} {
      // If Clang sees a broadcast, it splits the weights to multiply by halves.
      PinForClang(of[0]);
      PinForClang(of[1]);
    }
    int8x16_t of[2];
  };

  // Each row's inputs are loaded one row ahead, for in-order cores.
  template <int kTileRows, int kTileVectors>
  [[gnu::always_inline]] static void Multiply(
      const GemmOperands& in, Sums (&sums)[kTileRows][kTileVectors]) {
    for (int64_t k = 0; k < in.depth; k += 4) {
      int8x16_t weights[2][kTileVectors / 2];
      LoadVectors(in.weights + k * 16, 16, weights[0]);
      LoadVectors(in.weights + k * 16 + 32, 16, weights[1]);
      Pairs next(in.input + k);
      WEEBILL_INT8_UNROLL
      for (int r = 0; r < kTileRows; ++r) {
        const Pairs pairs = next;
        if (r + 1 < kTileRows) {
          next = Pairs(in.input + (r + 1) * in.input_stride + k);
        }
        AddRow(pairs, weights, sums[r]);
      }
    }
  }

  // Each step goes across the whole row, so that an in-order core need not wait
  // for the step before.
  template <int kTileVectors>
  [[gnu::always_inline]] static void AddRow(
      const Pairs& pairs, const int8x16_t (&weights)[2][kTileVectors / 2],
      Sums (&sums)[kTileVectors]) {
    int16x8_t products[kTileVectors];
    WEEBILL_INT8_UNROLL
    for (int half = 0; half < 2; ++half) {
      WEEBILL_INT8_UNROLL
      for (int v = 0; v < kTileVectors; v += 2) {
        const int8x16_t a = weights[half][v / 2];
        const int8x16_t b = pairs.of[half];
        if (kPairs && half == 1) {
          products[v] = vmlal_s8(products[v], vget_low_s8(a), vget_low_s8(b));
          products[v + 1] = vmlal_high_s8(products[v + 1], a, b);
        } else {
          products[v] = vmull_s8(vget_low_s8(a), vget_low_s8(b));
          products[v + 1] = vmull_high_s8(a, b);
        }
      }
      if (kPairs && half == 0) continue;
      WEEBILL_INT8_UNROLL
      for (int v = 0; v < kTileVectors; ++v)
        sums[v] = vpadalq_s16(sums[v], products[v]);
    }
    // Clang would start on later rows, and run out of registers.
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < kTileVectors; ++v) PinForClang(sums[v]);
  }
};

struct NeonDepthwise : Neon {
  static constexpr int kPixels = 4;
  static constexpr int kTaps = 1;
  static constexpr int kBytesPerTap = 2;
  static constexpr int kInputShift = 0;

  static void Interleave(const int8_t* const (&taps)[kTaps], int8_t* words) {
    const int8x16_t bytes = vld1q_s8(taps[0]);
    StoreAs(words, vmovl_s8(vget_low_s8(bytes)));
    StoreAs(words + 16, vmovl_high_s8(bytes));
  }

  template <int kVectors>
  [[gnu::always_inline]] static void Accumulate(const int8_t* words,
                                                const int8_t* weights,
                                                Sums (&sums)[kVectors]) {
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < kVectors; v += 2) {
      const auto a = LoadAs<int16x8_t>(words + v * 8);
      const auto b = LoadAs<int16x8_t>(weights + v * 8);
      sums[v] = vmlal_s16(sums[v], vget_low_s16(a), vget_low_s16(b));
      sums[v + 1] = vmlal_high_s16(sums[v + 1], a, b);
    }
  }
};

struct PlainInt4 : NeonInt4 {
  static constexpr int kRows = 2;

  static Weights Broadcast(const int8_t* bytes) {
    Weights inputs = {BroadcastQuad(bytes), BroadcastQuad(bytes + 4)};
    Pin(inputs.first);  // As in `NeonGemm::Pairs`.
    Pin(inputs.second);
    return inputs;
  }
  static Sums Dot(Sums sums, const Weights& a, const Weights& b) {
    const int16x8_t low =
        vmlal_s8(vmull_s8(vget_low_s8(a.first), vget_low_s8(b.first)),
                 vget_low_s8(a.second), vget_low_s8(b.second));
    const int16x8_t high =
        vmlal_high_s8(vmull_high_s8(a.first, b.first), a.second, b.second);
    return vpadalq_s16(sums, vpaddq_s16(low, high));
  }
};

}  // namespace

constinit const Int8GemmKernel kInt8GemmNeon =
    GemmRow<NeonGemm<false>>("int8 gemm 4x16 neon", Isa::kNeon);
constinit const Int8GemmKernel kInt8GemmNeonPairs =
    GemmRow<NeonGemm<true>>("int8 gemm 4x16 pairs neon", Isa::kNeon);
constinit const Int4GemmKernel kInt4GemmNeon =
    Int4GemmRow<PlainInt4>("int4 gemm 2x16 neon", Isa::kNeon);
constinit const Int8DepthwiseKernel kInt8DepthwiseNeon =
    DepthwiseRow<NeonDepthwise>("int8 depthwise neon", Isa::kNeon);

}  // namespace weebill::ops
