#ifndef WEEBILL_OPS_KERNELS_ELEMENTWISE_VECTORS_H_
#define WEEBILL_OPS_KERNELS_ELEMENTWISE_VECTORS_H_

// Loads and stores for `_simd.cc` files. Arithmetic is done on float lanes,
// whether the elements are float or int8. Nothing here touches memory outside
// the elements that it is given.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "hwy/highway.h"
#include "ops/kernels/elementwise/output_range.h"
#include "ops/kernels/isa.h"

#define WEEBILL_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR
inline constexpr Isa kIsa = Isa::kPortable;
inline constexpr char kIsaName[] = "portable";
#elif HWY_ARCH_ARM_A64
inline constexpr Isa kIsa = Isa::kNeon;
inline constexpr char kIsaName[] = "neon";
#elif HWY_TARGET == HWY_AVX2
inline constexpr Isa kIsa = Isa::kAvx2;
inline constexpr char kIsaName[] = "avx2";
#else
inline constexpr Isa kIsa = Isa::kAvx512;
inline constexpr char kIsaName[] = "avx512";
#endif

using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::ScalableTag<int32_t>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;

inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(FloatTag()));
inline constexpr float kInfinity = __builtin_inff();

// Four vectors: what a main loop takes at a time, and one vector of bytes.
inline constexpr int kQuadLanes = 4 * kLanes;
struct Quad {
  Floats v[4];
};

HWY_INLINE Floats Splat(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Quad SplatQuad(float value) {
  return {{Splat(value), Splat(value), Splat(value), Splat(value)}};
}
HWY_INLINE Ints SplatInt(int32_t value) { return hn::Set(IntTag(), value); }
HWY_INLINE Floats ToFloats(Ints v) { return hn::ConvertTo(FloatTag(), v); }

// These keep a NaN in `x`. Highway's `Min(x, y)` and `Max(x, y)` drop it.
#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Floats AtLeast(Floats x, Floats low) {
  return x.raw < low.raw ? low : x;
}
HWY_INLINE Floats AtMost(Floats x, Floats high) {
  return x.raw > high.raw ? high : x;
}
#elif HWY_ARCH_ARM_A64
HWY_INLINE Floats AtLeast(Floats x, Floats low) {
  return Floats(vmaxq_f32(x.raw, low.raw));
}
HWY_INLINE Floats AtMost(Floats x, Floats high) {
  return Floats(vminq_f32(x.raw, high.raw));
}
#else
HWY_INLINE Floats AtLeast(Floats x, Floats low) { return hn::Max(low, x); }
HWY_INLINE Floats AtMost(Floats x, Floats high) { return hn::Min(high, x); }
#endif

// Fewer than 8 bytes, as the low end of a little-endian word.
HWY_INLINE uint64_t LoadFewBytes(const void* from, int64_t count) {
  const auto* bytes = static_cast<const uint8_t*>(from);
  uint64_t word = 0;
  if ((count & 1) != 0) word = bytes[count - 1];
  if ((count & 2) != 0) {
    uint16_t pair;
    std::memcpy(&pair, bytes + (count & 4), sizeof(pair));
    word = word << 16 | pair;
  }
  if ((count & 4) != 0) {
    uint32_t four;
    std::memcpy(&four, bytes, sizeof(four));
    word = word << 32 | four;
  }
  return word;
}

HWY_INLINE void StoreFewBytes(uint64_t word, void* to, int64_t count) {
  auto* bytes = static_cast<uint8_t*>(to);
  WEEBILL_UNROLL
  for (int piece = 4; piece > 0; piece /= 2) {
    if ((count & piece) == 0) continue;
    std::memcpy(bytes, &word, piece);
    bytes += piece;
    word >>= 8 * piece;
  }
}

HWY_INLINE Floats Load(const float* from) {
  return hn::LoadU(FloatTag(), from);
}
HWY_INLINE void Store(Floats v, float* to) { hn::StoreU(v, FloatTag(), to); }

// `Byte` is int8_t or uint8_t.
template <typename Byte>
HWY_INLINE Ints LoadInts(const Byte* from) {
  return hn::PromoteTo(IntTag(), hn::LoadU(hn::Rebind<Byte, IntTag>(), from));
}

// The functions that end in `UpTo` take the first `count` elements, at least
// one, or a whole vector if there are more. Other lanes are loaded as zero.
HWY_INLINE Floats LoadUpTo(const float* from, int64_t count) {
  if (kLanes == 1 || count >= kLanes) return Load(from);
#if HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR
  float32x4_t v = vld1q_lane_f32(from, vdupq_n_f32(0), 0);
  if (count > 1) v = vld1q_lane_f32(from + 1, v, 1);
  if (count > 2) v = vld1q_lane_f32(from + 2, v, 2);
  return Floats(v);
#else
  return hn::MaskedLoad(hn::FirstN(FloatTag(), count), FloatTag(), from);
#endif
}

HWY_INLINE void StoreUpTo(Floats v, float* to, int64_t count) {
  if (kLanes == 1 || count >= kLanes) return Store(v, to);
#if HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR
  vst1q_lane_f32(to, v.raw, 0);
  if (count > 1) vst1q_lane_f32(to + 1, v.raw, 1);
  if (count > 2) vst1q_lane_f32(to + 2, v.raw, 2);
#elif HWY_TARGET == HWY_AVX2
  // A masked store is far slower than this on AMD cores.
  __m128 part = _mm256_castps256_ps128(v.raw);
  if ((count & 4) != 0) {
    _mm_storeu_ps(to, part);
    part = _mm256_extractf128_ps(v.raw, 1);
    to += 4;
  }
  if ((count & 2) != 0) {
    _mm_storeu_si64(to, _mm_castps_si128(part));
    part = _mm_movehl_ps(part, part);
    to += 2;
  }
  if ((count & 1) != 0) _mm_store_ss(to, part);
#else
  hn::BlendedStore(v, hn::FirstN(FloatTag(), count), FloatTag(), to);
#endif
}

template <typename Byte>
HWY_INLINE Ints LoadIntsUpTo(const Byte* from, int64_t count) {
  if (kLanes == 1 || count >= kLanes) return LoadInts(from);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  const hn::Rebind<Byte, IntTag> bytes;
  return hn::PromoteTo(IntTag(),
                       hn::MaskedLoad(hn::FirstN(bytes, count), bytes, from));
#else
  const uint64_t word = LoadFewBytes(from, count);
  return LoadInts(reinterpret_cast<const Byte*>(&word));
#endif
}

template <typename Byte>
HWY_INLINE Floats LoadUpTo(const Byte* from, int64_t count) {
  return ToFloats(LoadIntsUpTo(from, count));
}

template <typename T>
HWY_INLINE Quad LoadQuad(const T* from) {
  return {{LoadUpTo(from, kLanes), LoadUpTo(from + kLanes, kLanes),
           LoadUpTo(from + 2 * kLanes, kLanes),
           LoadUpTo(from + 3 * kLanes, kLanes)}};
}

// The elements less `offset`, which is a small whole number.
template <typename T>
HWY_INLINE Quad LoadQuadLess(const T* from, Floats offset) {
  Quad quad = LoadQuad(from);
  WEEBILL_UNROLL
  for (Floats& v : quad.v) v = v - offset;
  return quad;
}

#if HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR
// Conversions are slow on many Arm cores. Adding an integer to the bits of this
// float adds it to the value too, and widens it on the way.
HWY_INLINE Quad LoadQuadLess(const int8_t* from, Floats offset) {
  const Floats base = Splat(0x1.8p23F);
  const int32x4_t bits = vreinterpretq_s32_f32(base.raw);
  const int8x16_t bytes = vld1q_s8(from);
  const int16x8_t low = vmovl_s8(vget_low_s8(bytes));
  const int16x8_t high = vmovl_high_s8(bytes);
  const int32x4_t sums[] = {
      vaddw_s16(bits, vget_low_s16(low)), vaddw_high_s16(bits, low),
      vaddw_s16(bits, vget_low_s16(high)), vaddw_high_s16(bits, high)};
  Quad quad = SplatQuad(0);
  WEEBILL_UNROLL
  for (int i = 0; i < 4; ++i)
    quad.v[i] = Floats(vreinterpretq_f32_s32(sums[i])) - (base + offset);
  return quad;
}

HWY_INLINE Quad LoadQuad(const int8_t* from) {
  return LoadQuadLess(from, Splat(0));
}
#endif

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();

#endif  // WEEBILL_OPS_KERNELS_ELEMENTWISE_VECTORS_H_
