#ifndef WEEBILL_OPS_KERNELS_INT8_NEON_NEON_H_
#define WEEBILL_OPS_KERNELS_INT8_NEON_NEON_H_

#include <arm_neon.h>

#include <cstdint>

#include "ops/kernels/int8/arithmetic.h"
#include "ops/kernels/int8/output.h"

namespace weebill::ops {
namespace {

struct Neon {
  using Sums = int32x4_t;
  using Floats = float32x4_t;
  static constexpr int kLanes = 4;

  struct Limits {
    explicit Limits(const Int8Output& output)
        : zero_point(vdupq_n_s16(output.zero_point)),
          min(vdupq_n_s8(output.min)),
          max(vdupq_n_s8(output.max)) {}
    int16x8_t zero_point;
    int8x16_t min;
    int8x16_t max;
  };

  static Sums Add(Sums a, Sums b) { return vaddq_s32(a, b); }
  static Sums Splat(int32_t value) { return vdupq_n_s32(value); }
  static Floats ToFloats(Sums sums) { return vcvtq_f32_s32(sums); }
  static Sums Scale(Sums sums, Floats scales) {
    return vcvtnq_s32_f32(vmulq_f32(ToFloats(sums), scales));
  }
  static int8x16_t BroadcastQuad(const int8_t* bytes) {
    return vreinterpretq_s8_s32(Splat(LoadAs<int32_t>(bytes)));
  }

  template <int kCount>
  [[gnu::always_inline]] static void LoadVectors(const int8_t* from,
                                                 int64_t stride,
                                                 int8x16_t (&vectors)[kCount]) {
    WEEBILL_INT8_UNROLL
    for (int i = 0; i < kCount; ++i) vectors[i] = vld1q_s8(from + i * stride);
  }

  static int8x16_t Narrow(Sums a, Sums b, Sums c, Sums d,
                          const Limits& limits) {
    const int16x8_t low =
        vqaddq_s16(vqmovn_high_s32(vqmovn_s32(a), b), limits.zero_point);
    const int16x8_t high =
        vqaddq_s16(vqmovn_high_s32(vqmovn_s32(c), d), limits.zero_point);
    return vminq_s8(
        vmaxq_s8(vqmovn_high_s16(vqmovn_s16(low), high), limits.min),
        limits.max);
  }
};

struct NeonInt4 : Neon {
  static constexpr int kWeightShift = 0;
  struct Weights {
    int8x16_t first;
    int8x16_t second;
  };

  static Weights Unpack(const int8_t* bytes) {
    const int8x16_t both = vld1q_s8(bytes);
    return {vshrq_n_s8(vshlq_n_s8(both, 4), 4), vshrq_n_s8(both, 4)};
  }
};

}  // namespace
}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_NEON_NEON_H_
