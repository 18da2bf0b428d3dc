#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_WINOGRAD_BODY_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_WINOGRAD_BODY_H_

// The transforms on either side of the products in Winograd's F(2x2, 3x3).

#include <cstdint>

#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_vector.h"

namespace weebill::ops::float_winograd {

template <typename V>
struct Four {
  typename V::Vec at[4];
};

// Along each axis, inputs a, b, c, d become a - c, b + c, c - b, b - d.
template <typename V>
void TransformInput(const FloatWinogradInput& transform) {
  const auto [patches, channels, table, matrices, stride] = transform;
  for (int64_t patch = 0; patch < patches; ++patch) {
    for (int64_t channel = 0; channel < channels; channel += V::kLanes) {
      Four<V> lines[4];
      WEEBILL_UNROLL
      for (int y = 0; y < 4; ++y) {
        const float* source =
            static_cast<const float*>(table[y * patches + patch]) + channel;
        const auto b = V::Load(source + channels);
        const auto c = V::Load(source + 2 * channels);
        lines[y] = {{V::Load(source) - c, b + c, c - b,
                     b - V::Load(source + 3 * channels)}};
      }
      float* target = matrices + patch * channels + channel;
      WEEBILL_UNROLL
      for (int i = 0; i < kWinogradMatrices; ++i) {
        const auto b = lines[1].at[i % 4];
        const auto c = lines[2].at[i % 4];
        const Four<V> column = {
            {lines[0].at[i % 4] - c, b + c, c - b, b - lines[3].at[i % 4]}};
        if (i > 0) target = Step<V>(target, stride);
        V::Store(column.at[i / 4], target);
      }
    }
  }
}

// Along each axis, sums a, b, c, d become a + b + c and b - c - d.
template <typename V>
[[gnu::always_inline]] inline Four<V> OutputPatch(const float* source,
                                                  int64_t stride) {
  typename V::Vec left[4];
  typename V::Vec right[4];
  WEEBILL_UNROLL
  for (int y = 0; y < 4; ++y) {
    if (y > 0) source = Step<V>(source, 4 * stride);
    const auto b = V::Load(source + stride);
    const auto c = V::Load(source + 2 * stride);
    left[y] = V::Load(source) + b + c;
    right[y] = b - c - V::Load(source + 3 * stride);
  }
  return {{left[0] + left[1] + left[2], right[0] + right[1] + right[2],
           left[1] - left[2] - left[3], right[1] - right[2] - right[3]}};
}

template <typename V>
void TransformOutput(const FloatWinogradOutput& transform) {
  const FloatWinogradOutput t = transform;  // No store can change a copy.
  const auto min = V::Splat(t.min);
  const auto max = V::Splat(t.max);
  for (int64_t x = 0; x < t.width; x += 2) {
    const float* sums = t.matrices + x / 2 * t.channels;
    for (int64_t channel = 0; channel < t.channels; channel += V::kLanes) {
      const Four<V> patch = OutputPatch<V>(sums + channel, t.matrix_stride);
      WEEBILL_UNROLL
      for (int i = 0; i < 4; ++i) {
        if ((i >= 2 && t.height < 2) || x + i % 2 >= t.width) continue;
        const int64_t offset =
            i / 2 * t.line_stride + (x + i % 2) * t.pixel_stride + channel;
        auto value = patch.at[i];
        if (t.residual != nullptr) value += V::Load(t.residual + offset);
        V::Store(V::AtMost(V::AtLeast(value, min), max), t.output + offset);
      }
    }
  }
}

}  // namespace weebill::ops::float_winograd

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_WINOGRAD_BODY_H_
