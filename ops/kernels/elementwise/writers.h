#ifndef WEEBILL_OPS_KERNELS_ELEMENTWISE_WRITERS_H_
#define WEEBILL_OPS_KERNELS_ELEMENTWISE_WRITERS_H_

// The ways in which `_simd.cc` files store their results. Each has `Write`, for
// a whole `Quad`, and `WriteUpTo`, for one vector or part of one.

#include "ops/kernels/elementwise/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {

struct PlainWriter {
  using Element = float;

  HWY_INLINE void Write(const Quad& quad, float* to) const {
    WEEBILL_UNROLL
    for (int i = 0; i < 4; ++i) Store(quad.v[i], to + i * kLanes);
  }
  HWY_INLINE void WriteUpTo(Floats v, float* to, int64_t count) const {
    StoreUpTo(v, to, count);
  }
};

// Applies an `OutputRange`.
template <typename T>
class Writer;

template <>
class Writer<float> {
 public:
  using Element = float;

  HWY_INLINE explicit Writer(const OutputRange& range)
      : min_(Splat(range.min)), max_(Splat(range.max)) {}

  HWY_INLINE void Write(const Quad& quad, float* to) const {
    WEEBILL_UNROLL
    for (int i = 0; i < 4; ++i) WriteUpTo(quad.v[i], to + i * kLanes, kLanes);
  }
  HWY_INLINE void WriteUpTo(Floats v, float* to, int64_t count) const {
    StoreUpTo(AtMost(AtLeast(v, min_), max_), to, count);
  }

 private:
  Floats min_;
  Floats max_;
};

#if HWY_TARGET == HWY_SCALAR

template <>
class Writer<int8_t> {
 public:
  using Element = int8_t;

  HWY_INLINE explicit Writer(const OutputRange& range)
      : low_(range.min - range.zero_point),
        high_(range.max - range.zero_point),
        zero_point_(range.zero_point) {}

  HWY_INLINE void Write(const Quad& quad, int8_t* to) const {
    for (int i = 0; i < 4; ++i) WriteUpTo(quad.v[i], to + i, 1);
  }
  HWY_INLINE void WriteUpTo(Floats v, int8_t* to, int64_t /*count*/) const {
    const float raised = v.raw > low_ ? v.raw : low_;
    *to = static_cast<int8_t>(lrintf(raised < high_ ? raised : high_) +
                              zero_point_);
  }

 private:
  float low_;
  float high_;
  int32_t zero_point_;
};

#elif HWY_ARCH_ARM_A64

// The lower bound is applied to floats, which also takes care of NaN. Every
// later step saturates.
template <>
class Writer<int8_t> {
 public:
  using Element = int8_t;

  HWY_INLINE explicit Writer(const OutputRange& range)
      : low_(vdupq_n_f32(range.min - range.zero_point)),
        zero_point_(vdupq_n_s16(static_cast<int16_t>(range.zero_point))),
        max_(vdupq_n_s8(static_cast<int8_t>(range.max))) {}

  HWY_INLINE void Write(const Quad& quad, int8_t* to) const {
    vst1q_s8(to,
             Narrow(Round(quad.v[0], quad.v[1]), Round(quad.v[2], quad.v[3])));
  }
  HWY_INLINE void WriteUpTo(Floats v, int8_t* to, int64_t count) const {
    const int16x8_t rounded = Round(v, v);
    StoreFewBytes(
        vgetq_lane_u64(vreinterpretq_u64_s8(Narrow(rounded, rounded)), 0), to,
        count < kLanes ? count : kLanes);
  }

 private:
  HWY_INLINE int16x8_t Round(Floats a, Floats b) const {
    const int32x4_t first = vcvtnq_s32_f32(vmaxnmq_f32(a.raw, low_));
    const int32x4_t second = vcvtnq_s32_f32(vmaxnmq_f32(b.raw, low_));
    return vqaddq_s16(vqmovn_high_s32(vqmovn_s32(first), second), zero_point_);
  }
  HWY_INLINE int8x16_t Narrow(int16x8_t a, int16x8_t b) const {
    return vminq_s8(vqmovn_high_s16(vqmovn_s16(a), b), max_);
  }

  float32x4_t low_;
  int16x8_t zero_point_;
  int8x16_t max_;
};

#else

// The upper bound is applied to floats, because x86 converts all that is out of
// range, NaN included, to the lowest integer. Every later step saturates.
template <>
class Writer<int8_t> {
 public:
  using Element = int8_t;

  HWY_INLINE explicit Writer(const OutputRange& range)
      : high_(Splat(range.max - range.zero_point)),
        zero_point_(
            hn::Set(ShortTag(), static_cast<int16_t>(range.zero_point))),
        min_(hn::Set(ByteTag(), static_cast<int8_t>(range.min))) {}

  HWY_INLINE void Write(const Quad& quad, int8_t* to) const {
    hn::StoreU(Narrow(Round(quad.v[0], quad.v[1]), Round(quad.v[2], quad.v[3])),
               ByteTag(), to);
  }
  HWY_INLINE void WriteUpTo(Floats v, int8_t* to, int64_t count) const {
    const Shorts rounded = Round(v, v);
    const Bytes bytes = Narrow(rounded, rounded);
#if HWY_TARGET == HWY_AVX2
    const uint64_t word = _mm_cvtsi128_si64(_mm256_castsi256_si128(bytes.raw));
    if (count >= kLanes) {
      std::memcpy(to, &word, sizeof(word));
    } else {
      StoreFewBytes(word, to, count);
    }
#else
    const auto mask =
        static_cast<__mmask16>(count < kLanes ? (1 << count) - 1 : 0xFFFF);
    _mm_mask_storeu_epi8(to, mask, _mm512_castsi512_si128(bytes.raw));
#endif
  }

 private:
  using ShortTag = hn::ScalableTag<int16_t>;
  using ByteTag = hn::ScalableTag<int8_t>;
  using Shorts = hn::Vec<ShortTag>;
  using Bytes = hn::Vec<ByteTag>;

  // Packing works within blocks of 128 bits, so `Narrow` restores the order.
#if HWY_TARGET == HWY_AVX2
  HWY_INLINE Shorts Round(Floats a, Floats b) const {
    const Shorts packed{
        _mm256_packs_epi32(_mm256_cvtps_epi32(AtMost(a, high_).raw),
                           _mm256_cvtps_epi32(AtMost(b, high_).raw))};
    return hn::SaturatedAdd(packed, zero_point_);
  }
  HWY_INLINE Bytes Narrow(Shorts a, Shorts b) const {
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    const __m256i packed = _mm256_packs_epi16(a.raw, b.raw);
    return hn::Max(Bytes{_mm256_permutevar8x32_epi32(packed, order)}, min_);
  }
#else
  HWY_INLINE Shorts Round(Floats a, Floats b) const {
    const Shorts packed{
        _mm512_packs_epi32(_mm512_cvtps_epi32(AtMost(a, high_).raw),
                           _mm512_cvtps_epi32(AtMost(b, high_).raw))};
    return hn::SaturatedAdd(packed, zero_point_);
  }
  HWY_INLINE Bytes Narrow(Shorts a, Shorts b) const {
    const __m512i order =
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    const __m512i packed = _mm512_packs_epi16(a.raw, b.raw);
    return hn::Max(Bytes{_mm512_permutexvar_epi32(order, packed)}, min_);
  }
#endif

  Floats high_;
  Shorts zero_point_;
  Bytes min_;
};

#endif

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();

#endif  // WEEBILL_OPS_KERNELS_ELEMENTWISE_WRITERS_H_
