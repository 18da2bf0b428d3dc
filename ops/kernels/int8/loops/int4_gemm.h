#ifndef WEEBILL_OPS_KERNELS_INT8_LOOPS_INT4_GEMM_H_
#define WEEBILL_OPS_KERNELS_INT8_LOOPS_INT4_GEMM_H_

// An int4 product has `kRows`, and:
//
//   kWeightShift            what `Unpack` adds to each weight
//   Weights Unpack(bytes)   8 weights of each of a vector's channels
//   Inputs Broadcast(bytes) 8 inputs
//   Sums Dot(sums, weights, inputs)

#include <cstdint>

#include "ops/kernels/int8/int4_gemm.h"
#include "ops/kernels/int8/loops/store_tile.h"

namespace weebill::ops {
namespace {

template <typename Product, int kRows, int kVectors>
[[gnu::always_inline]] inline void MultiplyInt4Block(
    const Int4Gemm& gemm, const int8_t* panel, int64_t row, int64_t block,
    typename Product::Sums (&sums)[kRows][kVectors]) {
  const int8_t* input = gemm.input + row * gemm.input_stride;
  const int64_t end = (block + 1) * gemm.block_depth;
  for (int64_t k = block * gemm.block_depth; k < end; k += 8) {
    typename Product::Weights weights[kVectors];
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      weights[v] = Product::Unpack(panel + k * (kInt8PanelChannels / 2) +
                                   v * Product::kLanes * 4);
    }
    WEEBILL_INT8_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const auto inputs = Product::Broadcast(input + r * gemm.input_stride + k);
      WEEBILL_INT8_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = Product::Dot(sums[r][v], weights[v], inputs);
      }
    }
  }
  if constexpr (Product::kWeightShift != 0) {
    WEEBILL_INT8_UNROLL
    for (int r = 0; r < kRows; ++r) {
      AddToRow<Product>(gemm.scratch[(row + r) * gemm.blocks + block], sums[r]);
    }
  }
}

// Leaves the bits of floats in `totals`.
template <typename Product, int kRows, int kVectors>
[[gnu::always_inline]] inline void AddScaledBlocks(
    const Int4Gemm& gemm, const int8_t* panel, const float* scales, int64_t row,
    typename Product::Sums (&totals)[kRows][kVectors]) {
  using Floats = typename Product::Floats;
  using Sums = typename Product::Sums;
  for (int64_t block = 0; block < gemm.blocks; ++block) {
    Sums sums[kRows][kVectors] = {};
    MultiplyInt4Block<Product>(gemm, panel, row, block, sums);
    WEEBILL_INT8_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) {
      const int r = i / kVectors;
      const int v = i % kVectors;
      totals[r][v] = reinterpret_cast<Sums>(
          reinterpret_cast<Floats>(totals[r][v]) +
          Product::ToFloats(sums[r][v]) *
              LoadAs<Floats>(scales + v * Product::kLanes));
    }
    scales += kInt8PanelChannels;
  }
}

template <typename Product, int kRows>
void MultiplyInt4Rows(const Int4Gemm& gemm, int64_t channel, int64_t row) {
  constexpr int kVectors = kInt8PanelChannels / Product::kLanes;
  const StripWriter<Product, kVectors> writer(gemm.output, channel,
                                              gemm.channels - channel);
  const int8_t* panel =
      gemm.weights + channel * gemm.blocks * gemm.block_depth / 2;
  for (; row + kRows <= gemm.rows; row += kRows) {
    typename Product::Sums sums[kRows][kVectors] = {};
    if (gemm.block_scales != nullptr) {
      AddScaledBlocks<Product>(
          gemm, panel, gemm.block_scales + channel * gemm.blocks, row, sums);
    } else {
      StartTile(gemm.offsets + channel, sums);
      MultiplyInt4Block<Product>(gemm, panel, row, 0, sums);
    }
    writer.Store(sums, row);
  }
  if constexpr (kRows > 1) MultiplyInt4Rows<Product, 1>(gemm, channel, row);
}

template <typename Product>
void RunInt4Gemm(const Int4Gemm& gemm) {
  if constexpr (Product::kWeightShift != 0) {
    int32_t* correction = gemm.scratch;
    for (int64_t row = 0; row < gemm.rows; ++row) {
      const int8_t* input = gemm.input + row * gemm.input_stride;
      for (int64_t block = 0; block < gemm.blocks; ++block) {
        *correction++ = static_cast<int32_t>(
            -Product::kWeightShift *
            SumBytes(input + block * gemm.block_depth, gemm.block_depth));
      }
    }
  }
  for (int64_t channel = 0; channel < gemm.channels;
       channel += kInt8PanelChannels) {
    MultiplyInt4Rows<Product, Product::kRows>(gemm, channel, 0);
  }
}

template <typename Product>
constexpr Int4GemmKernel Int4GemmRow(const char* name, Isa isa) {
  return {name, isa, Product::kRows, RunInt4Gemm<Product>};
}

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_LOOPS_INT4_GEMM_H_
