#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_BODY_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_BODY_H_

// Matrix products on panels. Besides what `float_vector.h` lists, `V` has:
//
//   // The most rows in a tile of 1, 2, ... vectors.
//   static constexpr int kTileRows[] = {...};
//   // The vectors in the main tile, and in that for a single row: whole
//   panels. static constexpr int kMainVectors = ...; static constexpr int
//   kSingleRowVectors = ...;
//   // Optional: sum + a * b[lane], for inputs that are loaded four at a time.
//   template <int kLane> Vec MulAddLane(Vec a, Vec b, Vec sum);

#include <cstdint>

#include "ops/kernels/product/float_gemm_tile.h"
#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_layouts.h"
#include "ops/kernels/product/float_vector.h"
#include "ops/kernels/product/float_winograd_body.h"

namespace weebill::ops::float_gemm {

// Weights up to this size stay in the first cache while rows stream past.
// Larger ones are taken a tile's width at a time.
inline constexpr int64_t kResidentWeightBytes = 16 << 10;

// Tiles of one shape, side by side and one above the other.
struct Block {
  int64_t first_row;
  int64_t end_row;
  int64_t first_channel;
  int64_t end_channel;
  // How far on the next block's weights lie, or 0.
  int64_t next_weights;
};

template <typename V, int kRows, int kVectors>
[[gnu::noinline]] void MultiplyBlock(const FloatGemm& gemm,
                                     const Block& block) {
  using BlockTile = Tile<V, kRows, kVectors>;
  const Clamp<V> clamp(gemm.min, gemm.max);
  int64_t pass = 0;
  for (int64_t row = block.first_row; row < block.end_row; row += kRows) {
    const RowRuns<V, kRows> runs(gemm, row);
    // Four passes over these weights bring in all of the next.
    const int64_t ahead = block.next_weights + (pass++ & 3) * kFloatPanelWidth;
    for (int64_t channel = block.first_channel; channel < block.end_channel;
         channel += BlockTile::kChannels) {
      BlockTile tile(gemm, row, channel);
      tile.Accumulate(runs.first(), ahead);
      tile.Finish(clamp);
    }
  }
}

template <typename V, int kVectors, int kRows = V::kTileRows[kVectors - 1]>
void MultiplyWithTileRows(int64_t tile_rows, const FloatGemm& gemm,
                          const Block& block) {
  if (tile_rows == kRows) {
    MultiplyBlock<V, kRows, kVectors>(gemm, block);
  } else if constexpr (kRows > 1) {
    MultiplyWithTileRows<V, kVectors, kRows - 1>(tile_rows, gemm, block);
  }
}

// Computes all rows of some channels, in tiles `kVectors` wide. Tiles differ in
// height by one at most, since a very low one would wait on its own sums.
template <typename V, int kVectors>
void MultiplyChannels(const FloatGemm& gemm, int64_t first, int64_t end) {
  if (first == end) return;
  constexpr int kMostRows = V::kTileRows[kVectors - 1];
  constexpr int kChannels = kVectors * V::kLanes;
  const int64_t tiles = (gemm.rows + kMostRows - 1) / kMostRows;
  int64_t low = kMostRows - 1;
  while (low * tiles >= gemm.rows) --low;
  const int64_t tall_rows = (gemm.rows - low * tiles) * (low + 1);

  const int64_t bytes = gemm.runs * gemm.run_length * gemm.channels * 4;
  const int64_t step = bytes <= kResidentWeightBytes ? end - first : kChannels;
  for (int64_t channel = first; channel < end; channel += step) {
    const bool more = channel + 2 * step <= end;
    const int64_t next =
        more ? step / kFloatPanelWidth * gemm.weights_stride : 0;
    const int64_t stop = channel + step;
    MultiplyWithTileRows<V, kVectors>(low + 1, gemm,
                                      {0, tall_rows, channel, stop, next});
    if (tall_rows < gemm.rows) {
      MultiplyWithTileRows<V, kVectors>(
          low, gemm, {tall_rows, gemm.rows, channel, stop, next});
    }
  }
}

template <typename V>
inline constexpr int kMostVectors = sizeof(V::kTileRows) / sizeof(int);

// Computes the channels from `first` on, in tiles as wide as they are.
template <typename V, int kVectors = kMostVectors<V>>
void MultiplyLastChannels(const FloatGemm& gemm, int64_t first) {
  if (gemm.channels - first > (kVectors - 1) * V::kLanes) {
    MultiplyChannels<V, kVectors>(gemm, first, gemm.channels);
  } else if constexpr (kVectors > 1) {
    MultiplyLastChannels<V, kVectors - 1>(gemm, first);
  }
}

template <typename V>
void Multiply(const FloatGemm& gemm) {
  if (gemm.rows == 0) return;
  int64_t first = 0;
  if (gemm.rows == 1) {
    first = gemm.channels - gemm.channels % (V::kSingleRowVectors * V::kLanes);
    MultiplyBlock<V, 1, V::kSingleRowVectors>(gemm, {0, 1, 0, first, 0});
  }
  constexpr int kMain = V::kMainVectors * V::kLanes;
  const int64_t rest = gemm.channels % kMain;
  int64_t end = gemm.channels - rest;
  if (rest > (V::kMainVectors - 1) * V::kLanes) {
    end = gemm.channels;
  } else if (rest > 0 && end > first &&
             kMain + rest <= kMostVectors<V> * V::kLanes) {
    end -= kMain;  // One wider tile is better than a main and a narrow one.
  }
  MultiplyChannels<V, V::kMainVectors>(gemm, first, end);
  MultiplyLastChannels<V>(gemm, end);
}

// The dot products of `kRows` rows with one channel's weights.
template <typename V, int kRows>
[[gnu::always_inline]] inline void DotRows(const FloatGemm& gemm, int64_t row,
                                           int64_t channel) {
  const int64_t length = gemm.run_length;
  const float* weights = gemm.weights + channel * gemm.weights_stride;
  const RowRuns<V, kRows> runs(gemm, row);
  typename V::Vec sums[kRows];
  WEEBILL_UNROLL
  for (int r = 0; r < kRows; ++r) sums[r] = V::Splat(0);
  for (int64_t run = 0; run < gemm.runs; ++run, weights += length) {
    const float* inputs[kRows];
    WEEBILL_UNROLL
    for (int r = 0; r < kRows; ++r) {
      inputs[r] = static_cast<const float*>(runs.first()[run * gemm.rows + r]);
    }
    const auto add = [&](int64_t k, auto load) {
      const auto factors = load(weights + k);
      const int64_t at = Hide<V>(gemm.run_offset + k);
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) {
        sums[r] = V::MulAdd(factors, load(inputs[r] + at), sums[r]);
      }
    };
    int64_t k = 0;
    for (; k + V::kLanes <= length; k += V::kLanes) {
      add(k, [](const float* source) { return V::Load(source); });
    }
    if (const int lanes = static_cast<int>(length - k); lanes > 0) {
      add(k, [=](const float* source) { return V::LoadFirst(source, lanes); });
    }
  }
  const float bias = gemm.bias == nullptr ? 0 : gemm.bias[channel];
  const float min = gemm.min;
  const float max = gemm.max;
  WEEBILL_UNROLL
  for (int r = 0; r < kRows; ++r) {
    float sum = V::SumLanes(sums[r]) + bias;
    if (gemm.residual != nullptr) {
      sum += gemm.residual[(row + r) * gemm.residual_stride + channel];
    }
    sum = min > sum ? min : sum;
    gemm.output[(row + r) * gemm.output_stride + channel] =
        max < sum ? max : sum;
  }
}

template <typename V>
void Dot(const FloatGemm& gemm) {
  constexpr int kRows = 8;
  for (int64_t channel = 0; channel < gemm.channels; ++channel) {
    int64_t row = 0;
    for (; row + kRows <= gemm.rows; row += kRows) {
      DotRows<V, kRows>(gemm, row, channel);
    }
    for (; row < gemm.rows; ++row) DotRows<V, 1>(gemm, row, channel);
  }
}

template <typename V>
constexpr FloatGemmKernel MakeKernel(const char* name, Isa isa) {
  return {name,
          isa,
          V::kTileRows[V::kMainVectors - 1],
          V::kMainVectors * V::kLanes,
          Multiply<V>,
          Dot<V>,
          float_winograd::TransformInput<V>,
          float_winograd::TransformOutput<V>};
}

}  // namespace weebill::ops::float_gemm

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_BODY_H_
