#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_TILE_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_TILE_H_

// Whole tiles of a matrix product on panels. `float_gemm_body.h` chooses them.
// A short sum takes only a few hundred instructions, so each one counts here.

#include <cstdint>

#include "ops/kernels/product/float_layouts.h"
#include "ops/kernels/product/float_vector.h"

namespace weebill::ops::float_gemm {

// Tiles of one shape, side by side and one above the other. The fields are as
// in `FloatGemm`, but point to the block's own corner.
struct Block {
  int64_t rows;
  int64_t channels;

  const void* const* run_table;
  int64_t table_stride;
  const void* const* last_run;  // Where its entries start, for any row.
  const float* input;
  int64_t input_stride;
  // Where a run starts, where its last four floats end, and where it ends: in
  // bytes, which every instruction set can add to an address for nothing.
  int64_t run_begin;
  int64_t fours_end;
  int64_t run_end;

  const float* weights;
  int64_t weights_stride;
  int64_t next_weights;  // How far on the next block's lie, or 0.

  const float* bias;
  const float* residual;
  int64_t residual_stride;
  Bounds bounds;
  const float* slopes;
  float* output;
  int64_t output_stride;
};

// The sums of `kRows` rows by `kVectors` vectors of channels, in registers.
template <typename V, int kRows, int kVectors>
class Tile {
 public:
  static constexpr int kChannels = kVectors * V::kLanes;
  using Inputs = const float* [kRows];

  [[gnu::always_inline]] Tile(const Block& block, int64_t channel)
      : block_(block), channel_(channel) {
    Vec bias[kVectors] = {};
    if (block.bias != nullptr) [[likely]] {
      WEEBILL_UNROLL
      for (int v = 0; v < kVectors; ++v) bias[v] = OfChannels(block.bias, v);
    }
    WEEBILL_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) sums_[i] = bias[i % kVectors];
  }

  // Returns the weights of the next run. Meanwhile it prefetches every fourth
  // line of those `ahead` floats on.
  [[gnu::always_inline]] const float* AddRun(const Inputs& inputs,
                                             const float* weights,
                                             int64_t ahead) {
    int64_t at = block_.run_begin;
    for (; at != block_.fours_end; at = Hide<V>(at + 16)) {
      if constexpr (kRows > 2) Prefetch(weights + ahead);
      AddFour(inputs, at, weights);
      weights = Step<V>(weights, 4 * kWidth);
    }
    for (; at != block_.run_end; at = Hide<V>(at + 4)) {
      AddOne(inputs, at, weights);
      weights = Step<V>(weights, kWidth);
    }
    return weights;
  }

  [[gnu::always_inline]] void Finish(int64_t row, float* output) {
    if (block_.residual != nullptr) {
      ForEachSum(block_.residual + row * block_.residual_stride,
                 block_.residual_stride, [](Vec& value, const float* residual) {
                   value = value + V::Load(residual);
                 });
    }
    Clamp<V>(block_.bounds, sums_);
    if (block_.slopes != nullptr) {
      WEEBILL_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const Vec slope = OfChannels(block_.slopes, v);
        WEEBILL_UNROLL
        for (int r = 0; r < kRows; ++r) sum(r, v) = V::Leak(sum(r, v), slope);
      }
    }
    ForEachSum(output, block_.output_stride,
               [](Vec value, float* place) { V::Store(value, place); });
  }

 private:
  using Vec = typename V::Vec;
  static constexpr int kWidth = kFloatPanelWidth;

  [[gnu::always_inline]] Vec& sum(int r, int v) {
    return sums_[r * kVectors + v];
  }
  [[gnu::always_inline]] Vec OfChannels(const float* values, int v) const {
    return V::Load(values + channel_ + v * V::kLanes);
  }
  [[gnu::always_inline]] const float* Column(const float* weights,
                                             int v) const {
    const int channel = v * V::kLanes;
    return weights + channel / kWidth * stride_ + channel % kWidth;
  }

  [[gnu::always_inline]] void Prefetch(const float* weights) const {
    WEEBILL_UNROLL
    for (int panel = 0; panel * kWidth < kChannels; ++panel) {
      __builtin_prefetch(weights + panel * stride_, 0, 2);
    }
  }

  [[gnu::always_inline]] void LoadColumns(const float* weights,
                                          Vec (&columns)[kVectors]) const {
    WEEBILL_UNROLL
    for (int v = 0; v < kVectors; ++v) columns[v] = V::Load(Column(weights, v));
  }

  [[gnu::always_inline]] void AddOne(const Inputs& inputs, int64_t at,
                                     const float* weights) {
    if constexpr (kRows == 1) {
      const Vec input = V::Splat(*BytesOn<V>(inputs[0], at));
      WEEBILL_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        sums_[v] = MulAddFrom<V>(input, Column(weights, v), sums_[v]);
      }
    } else {
      Vec columns[kVectors];
      LoadColumns(weights, columns);
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) {
        const Vec input = V::Splat(*BytesOn<V>(inputs[r], at));
        WEEBILL_UNROLL
        for (int v = 0; v < kVectors; ++v) {
          sum(r, v) = V::MulAdd(columns[v], input, sum(r, v));
        }
      }
    }
  }

  // Each register of weights is refilled as soon as it is free, well ahead of
  // its next use, for the sake of in-order cores.
  template <int kLane>
  [[gnu::always_inline]] void AddLanes(const Vec (&quads)[kRows],
                                       Vec (&columns)[kVectors],
                                       const float* weights) {
    WEEBILL_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) {
        sum(r, v) =
            V::template MulAddLane<kLane>(columns[v], quads[r], sum(r, v));
      }
      if (kLane < 3) columns[v] = V::Load(Column(weights + kWidth, v));
    }
    if constexpr (kLane < 3) {
      AddLanes<kLane + 1>(quads, columns, weights + kWidth);
    }
  }

  [[gnu::always_inline]] void AddFour(const Inputs& inputs, int64_t at,
                                      const float* weights) {
    if constexpr (requires(Vec x) { V::template MulAddLane<0>(x, x, x); }) {
      Vec quads[kRows];
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) {
        quads[r] = V::Load(BytesOn<V>(inputs[r], at));
      }
      Vec columns[kVectors];
      LoadColumns(weights, columns);
      AddLanes<0>(quads, columns, weights);
    } else {
      WEEBILL_UNROLL
      for (int i = 0; i < 4; ++i) {
        AddOne(inputs, at + 4 * i, weights + i * kWidth);
      }
    }
  }

  // Calls `visit(sum, its place in the matrix)`.
  template <typename T, typename Visit>
  [[gnu::always_inline]] void ForEachSum(T* first_row, int64_t stride,
                                         Visit visit) {
    T* place = first_row + channel_;
    WEEBILL_UNROLL
    for (int r = 0; r < kRows; ++r) {
      if (r > 0) place = Step<V>(place, stride);
      WEEBILL_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        visit(sum(r, v), place + v * V::kLanes);
      }
    }
  }

  const Block& block_;
  int64_t channel_;
  int64_t stride_ = block_.weights_stride;
  Vec sums_[kRows * kVectors];
};

// A tile that is not whole panels wide comes in a block of its own.
template <typename V, int kRows, int kVectors>
void MultiplyBlock(const Block& block) {
  using BlockTile = Tile<V, kRows, kVectors>;
  constexpr int kPanels = BlockTile::kChannels / kFloatPanelWidth;
  typename BlockTile::Inputs inputs = {};
  for (int64_t row = 0; row < block.rows; row += kRows) {
    const void* const* first_starts = block.run_table;
    if (first_starts != nullptr) {
      first_starts += row;
    } else {
      inputs[0] = block.input + row * block.input_stride;
      WEEBILL_UNROLL
      for (int r = 1; r < kRows; ++r) {
        inputs[r] = Step<V>(inputs[r - 1], block.input_stride);
      }
    }
    // Four passes over these weights bring in all of the next.
    const int64_t pass = kRows % 2 == 1 ? row : row / (kRows & -kRows);
    const int64_t ahead = block.next_weights + (pass & 3) * kFloatPanelWidth;
    const float* panels = block.weights;
    float* const output = Step<V>(block.output, row * block.output_stride);
    int64_t channel = 0;
    while (true) {
      BlockTile tile(block, channel);
      const float* weights = panels;
      // One copy of the loop serves both kinds of input.
      const void* const* starts = first_starts;
      do {
        if (starts != nullptr) {
          WEEBILL_UNROLL
          for (int r = 0; r < kRows; ++r) {
            inputs[r] = static_cast<const float*>(starts[r]);
          }
        }
        weights = tile.AddRun(inputs, weights, ahead);
      } while (starts != nullptr && starts < block.last_run &&
               (starts += block.table_stride, true));
      tile.Finish(row, output);
      channel += BlockTile::kChannels;
      if (channel >= block.channels) break;
      panels += kPanels * block.weights_stride;
    }
  }
}

}  // namespace weebill::ops::float_gemm

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_TILE_H_
