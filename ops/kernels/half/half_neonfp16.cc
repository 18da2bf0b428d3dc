#include <arm_neon.h>

#include <cstdint>
#include <cstring>

#include "ops/kernels/half/half_gemm.h"

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define WEEBILL_HALF_UNROLL _Pragma("GCC unroll 16")

namespace weebill::ops {
namespace {

constexpr int kTileRows = 8;
constexpr int kWidth = kHalfPanelWidth;

float16x8_t LoadHalves(const Half* from) {
  return vreinterpretq_f16_u16(vld1q_u16(from));
}

void NarrowRun(const float* from, int64_t count, Half* to) {
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    const float16x8_t halves = vcvt_high_f16_f32(
        vcvt_f16_f32(vld1q_f32(from + i)), vld1q_f32(from + i + 4));
    vst1q_u16(to + i, vreinterpretq_u16_f16(halves));
  }
  if (count >= 4) {
    // The last four may overlap those before.
    for (; i < count; i += 4) {
      const int64_t at = i + 4 <= count ? i : count - 4;
      vst1_u16(to + at,
               vreinterpret_u16_f16(vcvt_f16_f32(vld1q_f32(from + at))));
    }
  }
  for (; i < count; ++i) {
    vst1_lane_u16(to + i,
                  vreinterpret_u16_f16(vcvt_f16_f32(vdupq_n_f32(from[i]))), 0);
  }
}

[[gnu::flatten]] void Narrow(const HalfNarrowing& narrowing) {
  const auto [rows, runs, length, table, input, output] = narrowing;
  const int64_t depth = PaddedHalfDepth(runs * length);
  if (table == nullptr && depth == length) {
    NarrowRun(input, rows * depth, output);
    return;
  }
  for (int64_t row = 0; row < rows; ++row) {
    Half* to = output + row * depth;
    vst1q_u16(to + depth - kHalfDepthUnit, vdupq_n_u16(0));
    for (int64_t run = 0; run < runs; ++run) {
      NarrowRun(table != nullptr
                    ? static_cast<const float*>(table[run * rows + row])
                    : input + row * length,
                length, to + run * length);
    }
  }
}

// Rows of floats, one panel wide.
template <typename T>
struct Rows {
  T* first;
  int64_t stride;
};

// The fp16 sums of `kRows` rows of one panel, over one block of the depth.
template <int kRows>
class BlockSums {
 public:
  // `input` is where the first row starts, and `weights` where the panel does.
  [[gnu::always_inline]] BlockSums(const Half* input, int64_t stride,
                                   const Half* weights, int64_t begin,
                                   int64_t end) {
    input += begin;
    weights += begin * kWidth;
    for (int64_t k = begin; k < end; k += kHalfDepthUnit) {
      // One base for all rows, where GCC would work out each one's address.
      asm("" : "+r"(input), "+r"(weights));
      float16x8_t columns[2] = {LoadHalves(weights), LoadHalves(weights + 8)};
      float16x8_t inputs[kRows];
      WEEBILL_HALF_UNROLL
      for (int r = 0; r < kRows; ++r) {
        inputs[r] = LoadHalves(input + r * stride);
      }
      AddLanes<0>(inputs, columns, weights);
      input += kHalfDepthUnit;
      weights += kHalfDepthUnit * kWidth;
    }
  }

  // Calls `store(row, channel, four floats)` with each sum added to its start.
  template <typename Store>
  [[gnu::always_inline]] void Widen(Rows<const float> starts,
                                    Store store) const {
    WEEBILL_HALF_UNROLL
    for (int i = 0; i < 2 * kRows; ++i) {
      const int row = i / 2;
      const int channel = i % 2 * 8;
      const float* start = starts.first + row * starts.stride + channel;
      const float32x4_t low =
          vld1q_f32(start) + vcvt_f32_f16(vget_low_f16(sums_[i]));
      const float32x4_t high =
          vld1q_f32(start + 4) + vcvt_high_f32_f16(sums_[i]);
      store(row, channel, low);
      store(row, channel + 4, high);
    }
  }

 private:
  // Each register of weights is refilled as soon as it is free, well ahead of
  // its next use, for the sake of in-order cores.
  template <int kLane>
  [[gnu::always_inline]] void AddLanes(const float16x8_t (&inputs)[kRows],
                                       float16x8_t (&columns)[2],
                                       const Half* weights) {
    constexpr bool kIsLast = kLane == kHalfDepthUnit - 1;
    WEEBILL_HALF_UNROLL
    for (int v = 0; v < 2; ++v) {
      WEEBILL_HALF_UNROLL
      for (int r = 0; r < kRows; ++r) {
        // With the intrinsic, GCC 12 copies each lane first. This form of the
        // instruction takes its lane from v0 to v15 only, which "x" asks for.
        float16x8_t sum = sums_[2 * r + v];
        asm volatile("fmla %0.8h, %1.8h, %2.h[%c3]"
                     : "+w"(sum)
                     : "w"(columns[v]), "x"(inputs[r]), "i"(kLane));
        sums_[2 * r + v] = sum;
      }
      if (kIsLast) continue;
      float16x8_t next = LoadHalves(weights + kWidth + v * 8);
      asm volatile("" : "+w"(next));  // Or Clang joins it to the load after.
      columns[v] = next;
    }
    if constexpr (!kIsLast) {
      AddLanes<kLane + 1>(inputs, columns, weights + kWidth);
    }
  }

  float16x8_t sums_[2 * kRows] = {};
};

// One panel's share of a product.
struct Panel {
  const Half* weights;
  int64_t channel;
  int64_t channels;
  float bias[kWidth];
};

template <int kRows>
[[gnu::always_inline]] inline void MultiplyHalfTile(const HalfGemm& gemm,
                                                    const Panel& panel,
                                                    int64_t row,
                                                    Rows<const float> residual,
                                                    Rows<float> output) {
  const int64_t depth = gemm.depth;
  float totals[kRows * kWidth];
  Rows<const float> starts = {panel.bias, 0};
  for (int64_t k = 0;; k += kHalfBlockDepth) {
    const bool is_last = depth - k <= kHalfBlockDepth;
    const BlockSums<kRows> sums(gemm.input + row * depth, depth, panel.weights,
                                k, is_last ? depth : k + kHalfBlockDepth);
    if (!is_last) {
      sums.Widen(starts, [&](int r, int channel, float32x4_t x) {
        vst1q_f32(totals + r * kWidth + channel, x);
      });
      starts = {totals, kWidth};
      continue;
    }
    const float32x4_t min = vdupq_n_f32(gemm.min);
    const float32x4_t max = vdupq_n_f32(gemm.max);
    const auto finish = [&](int r, int channel, float32x4_t x) {
      vst1q_f32(output.first + r * output.stride + channel,
                vminq_f32(vmaxq_f32(x, min), max));
    };
    if (residual.first == nullptr) return sums.Widen(starts, finish);
    return sums.Widen(starts, [&](int r, int channel, float32x4_t x) {
      finish(r, channel,
             x + vld1q_f32(residual.first + r * residual.stride + channel));
    });
  }
}

[[gnu::noinline]] void CopyRows(Rows<const float> from, int rows,
                                int64_t channels, Rows<float> to) {
  for (int r = 0; r < rows; ++r) {
    std::memcpy(to.first + r * to.stride, from.first + r * from.stride,
                channels * sizeof(float));
  }
}

// Multiplies whole tiles from `row` on, then what is left in shorter ones.
template <int kRows>
[[gnu::noinline, gnu::flatten]] void MultiplyHalfRows(const HalfGemm& gemm,
                                                      const Panel& panel,
                                                      int64_t row) {
  // A panel that overhangs the output goes through this.
  float buffer[kRows * kWidth];
  const bool is_whole = panel.channels == kWidth;
  if (!is_whole) std::memset(buffer, 0, sizeof(buffer));
  for (; row + kRows <= gemm.rows; row += kRows) {
    const int64_t offset = row * gemm.output_stride + panel.channel;
    const Rows<float> output = {gemm.output + offset, gemm.output_stride};
    Rows<const float> residual = {nullptr, gemm.output_stride};
    if (gemm.residual != nullptr) {
      residual.first = gemm.residual + offset;
      if (!is_whole) {
        CopyRows(residual, kRows, panel.channels, {buffer, kWidth});
        residual = {buffer, kWidth};
      }
    }
    MultiplyHalfTile<kRows>(gemm, panel, row, residual,
                            is_whole ? output : Rows<float>{buffer, kWidth});
    if (!is_whole) CopyRows({buffer, kWidth}, kRows, panel.channels, output);
  }
  if constexpr (kRows > 1) {
    if (row < gemm.rows) MultiplyHalfRows<kRows / 2>(gemm, panel, row);
  }
}

void Multiply(const HalfGemm& gemm) {
  for (int64_t channel = 0; channel < gemm.channels; channel += kWidth) {
    const int64_t left = gemm.channels - channel;
    Panel panel = {gemm.weights + channel * gemm.depth, channel,
                   left < kWidth ? left : kWidth};
    if (gemm.bias != nullptr) {
      CopyRows({gemm.bias + channel, 0}, 1, panel.channels, {panel.bias, 0});
    }
    MultiplyHalfRows<kTileRows>(gemm, panel, 0);
  }
}

}  // namespace

constinit const HalfGemmKernel kHalfGemmNeon = {"fp16 gemm 8x16 neon",
                                                kTileRows, Narrow, Multiply};

}  // namespace weebill::ops
