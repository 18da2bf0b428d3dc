#ifndef WEEBILL_OPS_KERNELS_REDUCE_COMBINERS_H_
#define WEEBILL_OPS_KERNELS_REDUCE_COMBINERS_H_

// The ways in which `_simd.cc` files combine elements. `Combine` takes the new
// element first, and the extremes pass over it if it is NaN.

#include "ops/kernels/elementwise/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {

struct Sum {
  static constexpr float kStart = 0;
  static HWY_INLINE Floats Combine(Floats x, Floats so_far) {
    return x + so_far;
  }
  static HWY_INLINE Floats OfLanes(Floats v) {
    return hn::SumOfLanes(FloatTag(), v);
  }
};

struct Largest {
  static constexpr float kStart = -kInfinity;
  template <typename Vector>
  static HWY_INLINE Vector Combine(Vector x, Vector so_far) {
    return hn::Max(x, so_far);
  }
  static HWY_INLINE Floats OfLanes(Floats v) {
    return hn::MaxOfLanes(FloatTag(), v);
  }
};

struct Smallest {
  static constexpr float kStart = kInfinity;
  template <typename Vector>
  static HWY_INLINE Vector Combine(Vector x, Vector so_far) {
    return hn::Min(x, so_far);
  }
  static HWY_INLINE Floats OfLanes(Floats v) {
    return hn::MinOfLanes(FloatTag(), v);
  }
};

// The first `count` lanes of `v`, and `filler` in any others.
HWY_INLINE Floats FillAfter(Floats v, int64_t count, float filler) {
  if (count >= kLanes) return v;
  return hn::IfThenElse(hn::FirstN(FloatTag(), count), v, Splat(filler));
}

// Combines `count` neighbours, and gives the result in every lane.
template <typename Combiner, typename T>
HWY_INLINE Floats FoldRow(const T* row, int64_t count) {
  Floats result = Splat(Combiner::kStart);
  int64_t i = 0;
  if (count >= kQuadLanes) {
    Quad parts = SplatQuad(Combiner::kStart);
    for (; i + kQuadLanes <= count; i += kQuadLanes) {
      const Quad quad = LoadQuad(row + i);
      WEEBILL_UNROLL
      for (int v = 0; v < 4; ++v)
        parts.v[v] = Combiner::Combine(quad.v[v], parts.v[v]);
    }
    result = Combiner::Combine(Combiner::Combine(parts.v[0], parts.v[1]),
                               Combiner::Combine(parts.v[2], parts.v[3]));
  }
  for (; i < count; i += kLanes) {
    const Floats v =
        FillAfter(LoadUpTo(row + i, count - i), count - i, Combiner::kStart);
    result = Combiner::Combine(v, result);
  }
  return Combiner::OfLanes(result);
}

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();

#endif  // WEEBILL_OPS_KERNELS_REDUCE_COMBINERS_H_
