#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_WINOGRAD_BODY_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_WINOGRAD_BODY_H_

// The transforms on either side of Winograd's products, for patches of 2x2 and
// 4x4 outputs. Each is applied along one axis and then along the other.

#include <cstdint>

#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_layouts.h"
#include "ops/kernels/product/float_vector.h"

namespace weebill::ops::float_winograd {

template <typename V, int kCount>
struct Line {
  typename V::Vec at[kCount];
};

// sum + factor * x
template <typename V>
[[gnu::always_inline]] inline typename V::Vec Plus(typename V::Vec sum,
                                                   float factor,
                                                   typename V::Vec x) {
  return V::MulAdd(V::Splat(factor), x, sum);
}

template <typename V>
[[gnu::always_inline]] inline Line<V, 4> AtPoints(const Line<V, 4>& line) {
  const auto& d = line.at;
  return {{d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]}};
}

template <typename V>
[[gnu::always_inline]] inline Line<V, 2> FromPoints(const Line<V, 4>& line) {
  const auto& m = line.at;
  return {{m[0] + m[1] + m[2], m[1] - m[2] - m[3]}};
}

// The points are 0, ±a, ±b and infinity, where a * a = 1/2 and b * b = 2.
template <typename V>
[[gnu::always_inline]] inline Line<V, 6> AtPoints(const Line<V, 6>& line) {
  const auto& d = line.at;
  const auto even_a = Plus<V>(d[4], -2, d[2]);
  const auto odd_a = Plus<V>(d[3], -2, d[1]) * V::Splat(kWinogradPoint);
  const auto even_b = Plus<V>(d[4], -0.5f, d[2]);
  const auto odd_b = Plus<V>(d[3], -0.5f, d[1]) * V::Splat(2 * kWinogradPoint);
  return {{Plus<V>(d[0] + d[4], -2.5f, d[2]), even_a + odd_a, even_a - odd_a,
           even_b + odd_b, even_b - odd_b, Plus<V>(d[1] + d[5], -2.5f, d[3])}};
}

template <typename V>
[[gnu::always_inline]] inline Line<V, 4> FromPoints(const Line<V, 6>& line) {
  const auto& m = line.at;
  const auto even_a = m[1] + m[2];
  const auto even_b = m[3] + m[4];
  const auto odd_a = (m[1] - m[2]) * V::Splat(kWinogradPoint);
  const auto odd_b = (m[3] - m[4]) * V::Splat(2 * kWinogradPoint);
  return {{m[0] + even_a + even_b, odd_a + odd_b,
           Plus<V>(even_b + even_b, 0.5f, even_a),
           Plus<V>(Plus<V>(m[5], 0.5f, odd_a), 2, odd_b)}};
}

template <typename V, int kCount>
[[gnu::always_inline]] inline Line<V, kCount> LoadLine(const float* source,
                                                       int64_t stride) {
  Line<V, kCount> line;
  WEEBILL_UNROLL
  for (int i = 0; i < kCount; ++i) {
    if (i > 0) source = Step<V>(source, stride);
    line.at[i] = V::Load(source);
  }
  return line;
}

template <typename V, int kSide>
void TransformInputOf(const FloatWinogradInput& transform) {
  constexpr int kPoints = kSide + 2;
  const FloatWinogradInput t = transform;  // No store can change a copy.
  for (int64_t patch = 0; patch < t.patches; ++patch) {
    for (int64_t channel = 0; channel < t.channels; channel += V::kLanes) {
      Line<V, kPoints> columns[kPoints];
      WEEBILL_UNROLL
      for (int y = 0; y < kPoints; ++y) {
        const Line<V, kPoints> row = AtPoints<V>(LoadLine<V, kPoints>(
            static_cast<const float*>(t.run_table[y * t.patches + patch]) +
                channel,
            t.channels));
        WEEBILL_UNROLL
        for (int x = 0; x < kPoints; ++x) columns[x].at[y] = row.at[x];
      }
      float* target = t.matrices + patch * t.channels + channel;
      WEEBILL_UNROLL
      for (int x = 0; x < kPoints; ++x) {
        const Line<V, kPoints> column = AtPoints<V>(columns[x]);
        WEEBILL_UNROLL
        for (int y = 0; y < kPoints; ++y) {
          if (x + y > 0) target = Step<V>(target, t.matrix_stride);
          V::Store(column.at[y], target);
        }
      }
    }
  }
}

template <typename V, int kSide>
void TransformOutputOf(const FloatWinogradOutput& transform) {
  constexpr int kPoints = kSide + 2;
  const FloatWinogradOutput t = transform;
  const Bounds bounds = BoundsOf<V>(t.min, t.max);
  for (int64_t left = 0; left < t.width; left += kSide) {
    const int64_t width = t.width - left;
    for (int64_t channel = 0; channel < t.channels; channel += V::kLanes) {
      const float* sums = t.matrices + left / kSide * t.channels + channel;
      Line<V, kPoints> rows[kSide];
      WEEBILL_UNROLL
      for (int x = 0; x < kPoints; ++x) {
        if (x > 0) sums = Step<V>(sums, kPoints * t.matrix_stride);
        const Line<V, kSide> column =
            FromPoints<V>(LoadLine<V, kPoints>(sums, t.matrix_stride));
        WEEBILL_UNROLL
        for (int y = 0; y < kSide; ++y) rows[y].at[x] = column.at[y];
      }
      const auto bias =
          t.bias == nullptr ? V::Splat(0) : V::Load(t.bias + channel);
      int64_t offset = left * t.pixel_stride + channel;
      for (int y = 0; y < t.height; ++y, offset += t.line_stride) {
        Line<V, kSide> row = FromPoints<V>(rows[y]);
        WEEBILL_UNROLL
        for (int x = 0; x < kSide; ++x) row.at[x] = row.at[x] + bias;
        WEEBILL_UNROLL
        for (int x = 0; x < kSide; ++x) {
          if (t.residual == nullptr || x >= width) break;
          row.at[x] =
              row.at[x] + V::Load(t.residual + offset + x * t.pixel_stride);
        }
        Clamp<V>(bounds, row.at);
        WEEBILL_UNROLL
        for (int x = 0; x < kSide; ++x) {
          if (x >= width) break;
          V::Store(row.at[x], t.output + offset + x * t.pixel_stride);
        }
      }
    }
  }
}

template <typename V>
void TransformInput(const FloatWinogradInput& transform) {
  (transform.side == 2 ? TransformInputOf<V, 2>
                       : TransformInputOf<V, 4>)(transform);
}

template <typename V>
void TransformOutput(const FloatWinogradOutput& transform) {
  (transform.side == 2 ? TransformOutputOf<V, 2>
                       : TransformOutputOf<V, 4>)(transform);
}

}  // namespace weebill::ops::float_winograd

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_WINOGRAD_BODY_H_
