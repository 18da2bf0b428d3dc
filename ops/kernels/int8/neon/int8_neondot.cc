#include <cstdint>

#include "ops/kernels/int8/loops/depthwise.h"
#include "ops/kernels/int8/loops/gemm.h"
#include "ops/kernels/int8/loops/int4_gemm.h"
#include "ops/kernels/int8/neon/neon.h"
#include "ops/kernels/int8/table_rows.h"

namespace weebill::ops {
namespace {

// Reads both operands where they lie.
struct DotGemm : Neon, GemmDefaults {
  static constexpr int kRows = 4;
  static constexpr int kVectors = 4;

  // Adds four steps of the depth: quad `kQuad` of each row's inputs. Each
  // vector of `quads` is replaced from `next` once it is used, long before an
  // in-order core needs it again.
  template <int kQuad, int kTileRows, int kTileVectors>
  [[gnu::always_inline]] static void AddQuad(
      const int8x16_t (&inputs)[kTileRows], int8x16_t (&quads)[kTileVectors],
      const int8_t* next, Sums (&sums)[kTileRows][kTileVectors]) {
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < kTileVectors; ++v) {
      WEEBILL_INT8_UNROLL
      for (int r = 0; r < kTileRows; ++r) {
        sums[r][v] = vdotq_laneq_s32(sums[r][v], quads[v], inputs[r], kQuad);
      }
      if (kQuad == 3) continue;
      quads[v] = vld1q_s8(next + v * 16);
      asm volatile("" ::: "memory");  // Or it is joined to the next load.
    }
  }

  template <int kTileRows, int kTileVectors>
  [[gnu::always_inline]] static void Multiply(
      const GemmOperands& in, Sums (&sums)[kTileRows][kTileVectors]) {
    const int8_t* weights = in.weights;
    int8x16_t inputs[kTileRows];
    int8x16_t quads[kTileVectors];
    int64_t k = 0;
    for (; k + 16 <= in.depth; k += 16, weights += 256) {
      LoadVectors(in.input + k, in.input_stride, inputs);
      LoadVectors(weights, 16, quads);
      AddQuad<0>(inputs, quads, weights + 64, sums);
      AddQuad<1>(inputs, quads, weights + 128, sums);
      AddQuad<2>(inputs, quads, weights + 192, sums);
      AddQuad<3>(inputs, quads, nullptr, sums);
    }
    for (; k < in.depth; k += 4, weights += 64) {
      WEEBILL_INT8_UNROLL
      for (int r = 0; r < kTileRows; ++r) {
        inputs[r] = BroadcastQuad(in.input + r * in.input_stride + k);
      }
      LoadVectors(weights, 16, quads);
      AddQuad<3>(inputs, quads, nullptr, sums);
    }
  }
};

struct DotDepthwise : Neon {
  static constexpr int kPixels = 4;
  static constexpr int kTaps = 4;
  static constexpr int kBytesPerTap = 1;
  static constexpr int kInputShift = 0;

  [[gnu::always_inline]] static void Interleave(
      const int8_t* const (&taps)[kTaps], int8_t* words) {
    const int8x16x2_t even = vzipq_s8(vld1q_s8(taps[0]), vld1q_s8(taps[2]));
    const int8x16x2_t odd = vzipq_s8(vld1q_s8(taps[1]), vld1q_s8(taps[3]));
    WEEBILL_INT8_UNROLL
    for (int half = 0; half < 2; ++half) {
      vst1q_s8(words + half * 32, vzip1q_s8(even.val[half], odd.val[half]));
      vst1q_s8(words + half * 32 + 16,
               vzip2q_s8(even.val[half], odd.val[half]));
    }
  }

  template <int kVectors>
  [[gnu::always_inline]] static void Accumulate(const int8_t* words,
                                                const int8_t* weights,
                                                Sums (&sums)[kVectors]) {
    int8x16_t inputs[kVectors];
    LoadVectors(words, 16, inputs);
#if !defined(__clang__)
    // GCC would move each load down to its use, which then waits for it.
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < kVectors; ++v) Pin(inputs[v]);
#endif
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      sums[v] = vdotq_s32(sums[v], inputs[v], vld1q_s8(weights + v * 16));
    }
  }
};

struct DotInt4 : NeonInt4 {
  static constexpr int kRows = 4;

  static int8x8_t Broadcast(const int8_t* bytes) { return vld1_s8(bytes); }
  static Sums Dot(Sums sums, const Weights& weights, int8x8_t inputs) {
    return vdotq_lane_s32(vdotq_lane_s32(sums, weights.first, inputs, 0),
                          weights.second, inputs, 1);
  }
};

}  // namespace

constinit const Int8GemmKernel kInt8GemmNeonDot =
    GemmRow<DotGemm>("int8 gemm 4x16 neon-dot", Isa::kNeonDot);
constinit const Int4GemmKernel kInt4GemmNeonDot =
    Int4GemmRow<DotInt4>("int4 gemm 4x16 neon-dot", Isa::kNeonDot);
constinit const Int8DepthwiseKernel kInt8DepthwiseNeonDot =
    DepthwiseRow<DotDepthwise>("int8 depthwise neon-dot", Isa::kNeonDot);

}  // namespace weebill::ops
