#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DOT_BODY_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DOT_BODY_H_

// Matrix products whose vectors lie along the depth.

#include <cstdint>

#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_vector.h"

namespace weebill::ops::float_dot {

// The dot products of `kRows` rows with one channel's weights.
template <typename V, int kRows>
[[gnu::always_inline]] inline void DotRows(const FloatGemm& gemm, int64_t row,
                                           const float* weights,
                                           float* results) {
  const int64_t length = gemm.run_length;
  const int64_t offset = gemm.run_offset;
  typename V::Vec sums[kRows] = {};
  for (int64_t run = 0; run < gemm.runs && length > 0; ++run) {
    const float* inputs[kRows];
    if (gemm.run_table == nullptr) {
      inputs[0] = gemm.input + row * gemm.input_stride;
      WEEBILL_UNROLL
      for (int r = 1; r < kRows; ++r) {
        inputs[r] = Step<V>(inputs[r - 1], gemm.input_stride);
      }
    } else {
      const void* const* starts = gemm.run_table + (run * gemm.rows + row);
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) {
        inputs[r] = static_cast<const float*>(starts[r]);
      }
    }
    int64_t k = offset;
    for (; k + V::kLanes <= offset + length; k = Hide<V>(k + V::kLanes)) {
      const auto factors = V::Load(weights);
      weights += V::kLanes;
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) {
        sums[r] = MulAddFrom<V>(factors, inputs[r] + k, sums[r]);
      }
    }
    if (const int lanes = static_cast<int>(offset + length - k); lanes > 0) {
      const auto factors = V::LoadFirst(weights, lanes);
      weights += lanes;
      WEEBILL_UNROLL
      for (int r = 0; r < kRows; ++r) {
        sums[r] =
            V::MulAdd(factors, V::LoadFirst(inputs[r] + k, lanes), sums[r]);
      }
    }
  }
  WEEBILL_UNROLL
  for (int r = 0; r < kRows; ++r) results[r] = V::SumLanes(sums[r]);
}

// Makes the outputs of one channel from its sums.
template <typename V>
void Finish(const FloatGemm& gemm, int64_t row, int64_t rows, int64_t channel,
            const float* sums) {
  const float bias = gemm.bias == nullptr ? 0 : gemm.bias[channel];
  const float slope = gemm.slopes == nullptr ? 1 : gemm.slopes[channel];
  const float min = gemm.min;
  const float max = gemm.max;
  const bool adds = gemm.residual != nullptr &&
                    channel < gemm.channels - gemm.residual_short_by;
  float* output = gemm.output + row * gemm.output_stride + channel;
  int64_t r = 0;
  for (; !adds && gemm.output_stride == 1 && r + V::kLanes <= rows;
       r += V::kLanes) {
    const auto sum = V::Load(sums + r) + V::Splat(bias);
    V::Store(V::Leak(V::AtMost(V::AtLeast(sum, V::Splat(min)), V::Splat(max)),
                     V::Splat(slope)),
             output + r);
  }
  for (; r < rows; ++r) {
    float sum = sums[r] + bias;
    if (adds) sum += gemm.residual[(row + r) * gemm.residual_stride + channel];
    sum = min > sum ? min : sum;
    sum = max < sum ? max : sum;
    output[r * gemm.output_stride] = sum < 0 ? sum * slope : sum;
  }
}

template <typename V>
void Dot(const FloatGemm& gemm) {
  constexpr int kRows = 8;
  constexpr int64_t kBatch = 64;
  float sums[kBatch];
  for (int64_t row = 0; row < gemm.rows; row += kBatch) {
    const int64_t rows = gemm.rows - row < kBatch ? gemm.rows - row : kBatch;
    for (int64_t channel = 0; channel < gemm.channels; ++channel) {
      const float* weights = gemm.weights + channel * gemm.weights_stride;
      int64_t r = 0;
      for (; r + kRows <= rows; r += kRows) {
        DotRows<V, kRows>(gemm, row + r, weights, sums + r);
      }
      for (; r < rows; ++r) DotRows<V, 1>(gemm, row + r, weights, sums + r);
      Finish<V>(gemm, row, rows, channel, sums);
    }
  }
}

}  // namespace weebill::ops::float_dot

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DOT_BODY_H_
