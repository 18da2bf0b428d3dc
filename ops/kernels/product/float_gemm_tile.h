#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_TILE_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_TILE_H_

// One tile of a matrix product on panels. `float_gemm_body.h` chooses the
// tiles.

#include <cstdint>

#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_layouts.h"
#include "ops/kernels/product/float_vector.h"

namespace weebill::ops::float_gemm {

// Where the runs of `kRows` rows start, less `run_offset`. A plain matrix gets
// a table of its own, so that one loop serves both kinds of input.
template <typename V, int kRows>
class RowRuns {
 public:
  [[gnu::always_inline]] RowRuns(const FloatGemm& gemm, int64_t row) {
    if (gemm.run_table != nullptr) {
      first_ = gemm.run_table + row;
      return;
    }
    const float* input = gemm.input + row * gemm.input_stride;
    WEEBILL_UNROLL
    for (int r = 0; r < kRows; ++r) {
      if (r > 0) input = Step<V>(input, gemm.input_stride);
      own_[r] = input;
    }
    first_ = own_;
  }

  // Those of the next run lie `FloatGemm::rows` further on.
  const void* const* first() const { return first_; }

 private:
  const void* const* first_;
  const void* own_[kRows];
};

// Ends a tile that has more lanes than there are channels left.
template <typename V>
[[gnu::noinline]] void FinishPartialTile(const FloatGemm& gemm,
                                         const typename V::Vec* sums,
                                         int64_t first_row, int rows,
                                         int64_t first_channel) {
  const auto min = V::Splat(gemm.min);
  const auto max = V::Splat(gemm.max);
  const auto clamp = [&](auto x) { return V::AtMost(V::AtLeast(x, min), max); };
  const int64_t last = gemm.channels & -V::kLanes;
  const int lanes = static_cast<int>(gemm.channels - last);
  for (int64_t row = first_row; row < first_row + rows; ++row) {
    const float* residual = gemm.residual;
    if (residual != nullptr) residual += row * gemm.residual_stride;
    float* output = gemm.output + row * gemm.output_stride;
    for (int64_t channel = first_channel; channel < last;
         channel += V::kLanes) {
      auto sum = *sums++;
      if (residual != nullptr) sum = sum + V::Load(residual + channel);
      V::Store(clamp(sum), output + channel);
    }
    auto sum = *sums++;
    if (residual != nullptr) {
      sum = sum + V::LoadFirst(residual + last, lanes);
    }
    V::StoreFirst(clamp(sum), output + last, lanes);
  }
}

// The sums of `kRows` rows by `kVectors` vectors of channels, in registers.
// Only the last vector may be partial.
template <typename V, int kRows, int kVectors>
class Tile {
 public:
  static constexpr int kChannels = kVectors * V::kLanes;

  [[gnu::always_inline]] Tile(const FloatGemm& gemm, int64_t row,
                              int64_t channel)
      : gemm_(gemm), row_(row), channel_(channel) {
    WEEBILL_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const Vec bias = LoadBias(v);
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) sum(r, v) = bias;
    }
  }

  // Meanwhile it prefetches every fourth line of the weights `ahead` floats on.
  [[gnu::always_inline]] void Accumulate(const void* const* starts,
                                         int64_t ahead) {
    const int64_t stride = gemm_.weights_stride;
    const float* weights =
        gemm_.weights + static_cast<uint64_t>(channel_) / kWidth * stride;
    for (int64_t runs = gemm_.runs; runs > 0;) {
      const float* inputs[kRows];
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) {
        inputs[r] = static_cast<const float*>(starts[r]);
      }
      int64_t k = gemm_.run_offset;
      const int64_t end = k + gemm_.run_length;
      for (; k < end - 3; k = Hide<V>(k + 4)) {
        if constexpr (kRows > 2) Prefetch(weights + ahead, stride);
        AddFour(inputs, k, weights, stride);
        weights = Step<V>(weights, 4 * kWidth);
      }
      for (; k < end; k = Hide<V>(k + 1)) {
        AddOne(inputs, k, weights, stride);
        weights = Step<V>(weights, kWidth);
      }
      if (--runs > 0) starts += gemm_.rows;
    }
  }

  [[gnu::always_inline]] void Finish(const Clamp<V>& clamp) {
    if (!is_whole()) [[unlikely]] {
      Vec copy[kRows * kVectors];
      WEEBILL_UNROLL
      for (int i = 0; i < kRows * kVectors; ++i) copy[i] = sums_[i];
      FinishPartialTile<V>(gemm_, copy, row_, kRows, channel_);
      return;
    }
    if (gemm_.residual != nullptr) {
      ForEachSum(gemm_.residual, gemm_.residual_stride,
                 [](Vec& value, const float* residual) {
                   value = value + V::Load(residual);
                 });
    }
    clamp.Apply(sums_);
    ForEachSum(gemm_.output, gemm_.output_stride,
               [](Vec value, float* output) { V::Store(value, output); });
  }

 private:
  using Vec = typename V::Vec;
  static constexpr int kWidth = kFloatPanelWidth;

  [[gnu::always_inline]] Vec& sum(int r, int v) {
    return sums_[r * kVectors + v];
  }
  bool is_whole() const { return channel_ + kChannels <= gemm_.channels; }

  [[gnu::always_inline]] Vec LoadBias(int v) const {
    if (gemm_.bias == nullptr) return V::Splat(0);
    const int64_t channel = channel_ + v * V::kLanes;
    if (v < kVectors - 1 || is_whole()) [[likely]] {
      return V::Load(gemm_.bias + channel);
    }
    return V::LoadFirst(gemm_.bias + channel,
                        static_cast<int>(gemm_.channels - channel));
  }

  [[gnu::always_inline]] static void Prefetch(const float* weights,
                                              int64_t stride) {
    WEEBILL_UNROLL
    for (int panel = 0; panel * kWidth < kChannels; ++panel) {
      __builtin_prefetch(weights + panel * stride, 0, 2);
    }
  }

  static Vec LoadWeights(const float* weights, int64_t stride, int v) {
    const int channel = v * V::kLanes;
    return V::Load(weights + channel / kWidth * stride + channel % kWidth);
  }

  [[gnu::always_inline]] static void LoadColumns(const float* weights,
                                                 int64_t stride,
                                                 Vec (&columns)[kVectors]) {
    WEEBILL_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      columns[v] = LoadWeights(weights, stride, v);
    }
  }

  [[gnu::always_inline]] void AddOne(const float* const (&inputs)[kRows],
                                     int64_t k, const float* weights,
                                     int64_t stride) {
    Vec columns[kVectors];
    LoadColumns(weights, stride, columns);
    WEEBILL_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const Vec input = V::Splat(inputs[r][k]);
      WEEBILL_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        sum(r, v) = V::MulAdd(columns[v], input, sum(r, v));
      }
    }
  }

  // Each register of weights is refilled as soon as it is free, well ahead of
  // its next use, for the sake of in-order cores.
  template <int kLane>
  [[gnu::always_inline]] void AddLanes(const Vec (&quads)[kRows],
                                       Vec (&columns)[kVectors],
                                       const float* weights, int64_t stride) {
    WEEBILL_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) {
        sum(r, v) =
            V::template MulAddLane<kLane>(columns[v], quads[r], sum(r, v));
      }
      if (kLane < 3) columns[v] = LoadWeights(weights + kWidth, stride, v);
    }
    if constexpr (kLane < 3) {
      AddLanes<kLane + 1>(quads, columns, weights + kWidth, stride);
    }
  }

  [[gnu::always_inline]] void AddFour(const float* const (&inputs)[kRows],
                                      int64_t k, const float* weights,
                                      int64_t stride) {
    if constexpr (requires(Vec x) { V::template MulAddLane<0>(x, x, x); }) {
      Vec quads[kRows];
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) quads[r] = V::Load(inputs[r] + k);
      Vec columns[kVectors];
      LoadColumns(weights, stride, columns);
      AddLanes<0>(quads, columns, weights, stride);
    } else {
      WEEBILL_UNROLL
      for (int i = 0; i < 4; ++i) {
        AddOne(inputs, k + i, weights + i * kWidth, stride);
      }
    }
  }

  // Calls `visit(sum, its place in the matrix)`.
  template <typename T, typename Visit>
  [[gnu::always_inline]] void ForEachSum(T* matrix, int64_t stride,
                                         Visit visit) {
    T* place = matrix + row_ * stride + channel_;
    WEEBILL_UNROLL
    for (int r = 0; r < kRows; ++r) {
      place = Step<V>(place, r == 0 ? 0 : stride);
      WEEBILL_UNROLL
      for (int v = 0; v < kVectors; ++v)
        visit(sum(r, v), place + v * V::kLanes);
    }
  }

  const FloatGemm& gemm_;
  int64_t row_;
  int64_t channel_;
  Vec sums_[kRows * kVectors];
};

}  // namespace weebill::ops::float_gemm

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_GEMM_TILE_H_
