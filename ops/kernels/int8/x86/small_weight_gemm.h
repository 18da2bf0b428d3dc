#ifndef WEEBILL_OPS_KERNELS_INT8_X86_SMALL_WEIGHT_GEMM_H_
#define WEEBILL_OPS_KERNELS_INT8_X86_SMALL_WEIGHT_GEMM_H_

// The product without VNNI for weights from -64 to 64, as quantizers make them
// with `reduce_range`. Moved up to 0 to 128, two of them cannot saturate
// vpmaddubsw, which takes a quarter fewer instructions than widening does.

#include <cstdint>

#include "ops/kernels/int8/loops/gemm.h"

namespace weebill::ops {
namespace {

template <typename Simd, int kMostRows>
struct SmallWeightGemm : Simd, GemmDefaults {
  using Sums = typename Simd::Sums;
  using Shorts = typename Simd::Shorts;
  using Bytes = typename Simd::Bytes;
  static constexpr int kRows = kMostRows;
  static constexpr int kVectors = 2;
  static constexpr int kWidth = kVectors * Simd::kLanes;
  static constexpr int kShift = 64;

  // Returns false if the strip has a weight that is too large.
  static bool Stage(const int8_t* panels, int64_t depth, int8_t* staged) {
    // Large weights show at once, so the start is tried alone.
    for (int64_t k = 0, end = 4; k < depth; end = depth) {
      Bytes largest = {};
      for (; k < end; k += 4) {
        WEEBILL_INT8_UNROLL
        for (int v = 0; v < kVectors; ++v, staged += sizeof(Bytes)) {
          const int channel = v * Simd::kLanes;
          const Bytes moved =
              LoadAs<Bytes>(panels + (channel / 16 * depth + k) * 16 +
                            channel % 16 * 4) +
              kShift;
          largest = moved > largest ? moved : largest;
          StoreAs(staged, moved);
        }
      }
      if (Simd::AnyAbove(largest, 2 * kShift)) return false;
    }
    return true;
  }

  template <int kTileRows, int kTileVectors>
  [[gnu::always_inline]] static void Multiply(
      const GemmOperands& in, Sums (&sums)[kTileRows][kTileVectors]) {
    const int8_t* staged = in.weights;
    const int8_t* input = in.input;
    const int8_t* end = input + in.depth;
    do {
      Bytes weights[kTileVectors];
      WEEBILL_INT8_UNROLL
      for (int v = 0; v < kTileVectors; ++v, staged += sizeof(Bytes)) {
        weights[v] = LoadAs<Bytes>(staged);
      }
      WEEBILL_INT8_UNROLL
      for (int r = 0; r < kTileRows; ++r) {
        const auto four = reinterpret_cast<Bytes>(
            Simd::Broadcast32(input + r * in.input_stride));
        WEEBILL_INT8_UNROLL
        for (int v = 0; v < kTileVectors; ++v) {
          Simd::AddPairs(Simd::MultiplyBytes(weights[v], four), Shorts{} + 1,
                         sums[r][v]);
        }
      }
      input += 4;
    } while (input != end);
  }
};

// Computes whole strips of channels for as long as their weights are small, and
// returns how many channels that was. `traits` lays out the scratch.
template <typename Product>
int64_t MultiplySmallWeights(const Int8Gemm& gemm,
                             const Int8GemmKernel& traits) {
  const Int8GemmScratch parts =
      Int8GemmScratchFor(traits, gemm.rows, gemm.depth);
  int8_t* const staged = static_cast<int8_t*>(gemm.scratch) + parts.weights;
  auto* const row_offsets = reinterpret_cast<int32_t*>(
      static_cast<int8_t*>(gemm.scratch) + parts.row_offsets);
  GemmStrip strip = {{gemm.input, gemm.input_stride, staged, 0, gemm.depth},
                     row_offsets};
  for (; strip.channel + Product::kWidth <= gemm.channels &&
         Product::Stage(gemm.weights + strip.channel * gemm.depth, gemm.depth,
                        staged);
       strip.channel += Product::kWidth) {
    for (int64_t row = 0; strip.channel == 0 && row < gemm.rows; ++row) {
      row_offsets[row] = static_cast<int32_t>(
          -Product::kShift *
          SumBytes(gemm.input + row * gemm.input_stride, gemm.depth));
    }
    MultiplyAllRows<Product, Product::kVectors>(gemm, strip);
  }
  return strip.channel;
}

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_X86_SMALL_WEIGHT_GEMM_H_
