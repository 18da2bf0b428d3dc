#ifndef WEEBILL_OPS_KERNELS_PICTURE_PIXEL_LANES_H_
#define WEEBILL_OPS_KERNELS_PICTURE_PIXEL_LANES_H_

// For `_simd.cc` files: from pixels in memory to one in each lane, and back.

#include <cstdint>
#include <cstring>

#include "ops/kernels/elementwise/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {

// NEON has no gather, and that of x86 is slow. So one plain load takes a pixel
// with its neighbour to the right, and shuffles sort such pairs into lanes.
inline constexpr int kPairBytes = 8;
// Where the pairs of two or four lanes lie within a block, they share a load.
inline constexpr int kBlockBytes = 16;

// A lane has a pixel in its low 16 bits, and the neighbour in its high ones.
struct Pairs {
  Ints channels[3];
};

#if HWY_TARGET == HWY_SCALAR

template <int kChannels, int kSharing>
class PairReader {
 public:
  HWY_INLINE PairReader(const int32_t* offsets, int pixel_stride)
      : offset_(offsets[0]), stride_(pixel_stride) {}

  HWY_INLINE Pairs Read(const uint8_t* row) const {
    const uint8_t* left = row + offset_;
    Pairs pairs = {};
    WEEBILL_UNROLL
    for (int c = 0; c < kChannels; ++c) {
      pairs.channels[c].raw = left[c] | left[stride_ + c] << 16;
    }
    return pairs;
  }

 private:
  int offset_;
  int stride_;
};

#else

// In a shuffle, an index with its top bit set gives zero.
inline constexpr uint32_t kZeroBytes = 0x80808080;

// The same in each block of 16 bytes.
HWY_INLINE Ints EachBlock(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  alignas(16) const uint32_t block[] = {a, b, c, d};
  return hn::BitCast(IntTag(),
                     hn::LoadDup128(hn::ScalableTag<uint32_t>(), block));
}

// For each lane, the least offset among the two or four that share its load.
template <int kSharing>
HWY_INLINE Ints LeastShared(Ints offsets) {
  const Ints of_two = hn::Min(offsets, hn::Shuffle2301(offsets));
  return kSharing == 2 ? of_two : hn::Min(of_two, hn::Shuffle1032(of_two));
}

// Each block is loaded from the first of every four offsets, or else its halves
// from the first two.
template <bool kInHalves, typename Tag>
HWY_INLINE hn::Vec<Tag> LoadBlocks(Tag tag, const uint8_t* row,
                                   const uint64_t* offsets) {
  constexpr int kBytes = hn::MaxLanes(Tag());
  if constexpr (kBytes > kBlockBytes) {
    const hn::Half<Tag> half;
    return hn::Combine(tag,
                       LoadBlocks<kInHalves>(half, row, offsets + kBytes / 8),
                       LoadBlocks<kInHalves>(half, row, offsets));
  } else if constexpr (kInHalves) {
    // As doubles, so that the second load goes straight to its lane.
    double first = 0;
    double second = 0;
    std::memcpy(&first, row + offsets[0], kPairBytes);
    std::memcpy(&second, row + offsets[1], kPairBytes);
    using Doubles = hn::Vec128<double>;
    return hn::BitCast(tag, Doubles{decltype(Doubles::raw){first, second}});
  } else {
    return hn::LoadU(tag, row + offsets[0]);
  }
}

// Reads one vector of pairs, at the same offsets from any row. `kSharing` lanes
// share each load.
template <int kChannels, int kSharing>
class PairReader {
 public:
  HWY_INLINE PairReader(const int32_t* offsets, int pixel_stride) {
    Ints in_block = EachBlock(0, kPairBytes, 0, kPairBytes);
    if constexpr (kSharing > 1) {
      const Ints own = hn::LoadU(IntTag(), offsets);
      in_block = own - LeastShared<kSharing>(own);
    }
    WEEBILL_UNROLL
    for (int i = 0; i < kLanes; i += kSharing) {
      loads_[i] = HWY_MIN(offsets[i], offsets[i + kSharing - 1]);
    }
    constexpr uint32_t kOddBytesZero = kZeroBytes & 0xFF00FF00;
    const uint32_t right = pixel_stride << 16;
    const auto order = [&](uint32_t bytes) {
      return in_block * SplatInt(0x01010101) +
             SplatInt(static_cast<int32_t>(bytes));
    };
    const Ints first_two = order(kChannels == 1 ? kOddBytesZero + right
                                                : 0x01000100 + right * 0x0101);
    const Ints third = order(kOddBytesZero + 0x00020002 + right);
    orders_[0] = kSharing == 4 ? first_two : LowerHalves(first_two, third);
    orders_[1] = kSharing == 4 ? third : UpperHalves(first_two, third);
  }

  HWY_INLINE Pairs Read(const uint8_t* row) const {
    const Ints a = Sorted(row, loads_, orders_[0]);
    const Ints b = Sorted(row, loads_ + (kSharing == 4 ? 0 : 2), orders_[1]);
    const Ints first_two = kSharing == 4 ? a : LowerHalves(a, b);
    const Ints second = hn::BitCast(
        IntTag(),
        hn::ShiftRight<8>(hn::BitCast(hn::ScalableTag<uint16_t>(), first_two)));
    return {{kChannels == 1 ? first_two : first_two & SplatInt(0x00FF00FF),
             second, kSharing == 4 ? b : UpperHalves(a, b)}};
  }

 private:
  using HalfTag = hn::ScalableTag<uint64_t>;

  // Of each block of `a`, and then of `b`.
  static HWY_INLINE Ints LowerHalves(Ints a, Ints b) {
    return hn::BitCast(IntTag(),
                       hn::InterleaveLower(HalfTag(), hn::BitCast(HalfTag(), a),
                                           hn::BitCast(HalfTag(), b)));
  }
  static HWY_INLINE Ints UpperHalves(Ints a, Ints b) {
    return hn::BitCast(IntTag(),
                       hn::InterleaveUpper(HalfTag(), hn::BitCast(HalfTag(), a),
                                           hn::BitCast(HalfTag(), b)));
  }

  // A block of two pairs becomes their first two channels, and then their
  // third. A block of four becomes one or the other.
  static HWY_INLINE Ints Sorted(const uint8_t* row, const uint64_t* loads,
                                Ints order) {
    const auto bytes =
        LoadBlocks<kSharing == 1>(hn::ScalableTag<uint8_t>(), row, loads);
    return hn::TableLookupBytesOr0(hn::BitCast(IntTag(), bytes), order);
  }

  uint64_t loads_[kLanes] = {};  // Of each lane that is the first to share one.
  Ints orders_[2];
};

// Averages squares of four pixels, each of three channels in 3 or 4 bytes.
class SquareReader {
 public:
  // How far beyond the squares it may read.
  static constexpr int kSpareBytes = kLanes;

  HWY_INLINE SquareReader(int pixel_stride, int row_stride)
      : row_stride_(row_stride), half_bytes_(kLanes * pixel_stride) {
    const Ints lane = hn::Iota(IntTag(), 0);
    spread_ = lane - hn::ShiftRight<2>(lane) * SplatInt(4 - pixel_stride);
    const uint32_t first_two = 0x01010000 + pixel_stride * 0x01000100;
    const uint32_t third = 0x80800202 + pixel_stride * 0x0100;
    const uint32_t next = pixel_stride * 0x02020202;
    order_ = EachBlock(first_two, third, first_two + next, third + next);
  }

  HWY_INLINE void Read(const uint8_t* top, Floats* channels) const {
    const Ints low = Sums(top) + Sums(top + row_stride_);
    const Ints high =
        Sums(top + half_bytes_) + Sums(top + half_bytes_ + row_stride_);
    const Ints first_two = hn::ConcatEven(IntTag(), high, low);
    channels[0] = ToFloats(first_two & SplatInt(0xFFFF)) * Splat(0.25F);
    channels[1] = ToFloats(hn::ShiftRight<16>(first_two)) * Splat(0.25F);
    channels[2] = ToFloats(hn::ConcatOdd(IntTag(), high, low)) * Splat(0.25F);
  }

 private:
  // Each block takes four pixels, and gives the sums of two pairs in 16 bits.
  HWY_INLINE Ints Sums(const uint8_t* row) const {
    Ints blocks =
        hn::BitCast(IntTag(), hn::LoadU(hn::ScalableTag<uint8_t>(), row));
    if constexpr (kLanes > 4) {
      blocks =
          hn::TableLookupLanes(blocks, hn::IndicesFromVec(IntTag(), spread_));
    }
    const auto pairs = hn::TableLookupBytesOr0(blocks, order_).raw;
#if HWY_ARCH_ARM_A64
    return Ints(vreinterpretq_s32_u16(vpaddlq_u8(vreinterpretq_u8_s32(pairs))));
#elif HWY_TARGET == HWY_AVX2
    return {_mm256_maddubs_epi16(pairs, _mm256_set1_epi8(1))};
#else
    return {_mm512_maddubs_epi16(pairs, _mm512_set1_epi8(1))};
#endif
  }

  int64_t row_stride_;
  int64_t half_bytes_;
  Ints spread_;
  Ints order_;
};

#endif

// Positions and weights have this many bits of fraction.
inline constexpr int kFractionBits = 14;
inline constexpr int kOnePixel = 1 << kFractionBits;

// For each half of a lane, weight * share / 2^15, rounded.
HWY_INLINE Ints ShareOf(Ints weights, Ints shares) {
#if HWY_TARGET == HWY_SCALAR
  const auto part = [share = shares.raw >> 16](int32_t weight) {
    return (weight * share + (1 << 14)) >> 15;
  };
  return SplatInt(part(weights.raw & 0xFFFF) | part(weights.raw >> 16) << 16);
#else
  const hn::ScalableTag<int16_t> halves;
  return hn::BitCast(IntTag(),
                     hn::MulFixedPoint15(hn::BitCast(halves, weights),
                                         hn::BitCast(halves, shares)));
#endif
}

// The weighted sum of the four pixels that two pairs hold in each lane.
HWY_INLINE Floats Weigh(Ints top, Ints upper, Ints bottom, Ints lower) {
#if HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR
  const int16x8_t a = vreinterpretq_s16_s32(top.raw);
  const int16x8_t b = vreinterpretq_s16_s32(upper.raw);
  const int16x8_t c = vreinterpretq_s16_s32(bottom.raw);
  const int16x8_t d = vreinterpretq_s16_s32(lower.raw);
  const int32x4_t low = vmlal_s16(vmull_s16(vget_low_s16(a), vget_low_s16(b)),
                                  vget_low_s16(c), vget_low_s16(d));
  const int32x4_t high = vmlal_high_s16(vmull_high_s16(a, b), c, d);
  return Floats(vcvtq_n_f32_s32(vpaddq_s32(low, high), kFractionBits));
#else
  const auto add_pair = [](Ints pair, Ints weights, Ints sum) {
#if HWY_TARGET == HWY_SCALAR
    return sum + SplatInt((pair.raw & 0xFFFF) * (weights.raw & 0xFFFF) +
                          (pair.raw >> 16) * (weights.raw >> 16));
#else
    const hn::ScalableTag<int16_t> halves;
    Ints unused = sum;  // On x86 the first result is the whole.
    return hn::ReorderWidenMulAccumulate(IntTag(), hn::BitCast(halves, pair),
                                         hn::BitCast(halves, weights), sum,
                                         unused);
#endif
  };
  const Ints sum = add_pair(top, upper, add_pair(bottom, lower, SplatInt(0)));
  return ToFloats(sum) * Splat(1.0F / kOnePixel);
#endif
}

// These store one channel, or interleave three.
struct FloatPixels {
  HWY_INLINE void operator()(Floats a, float* to) const { Store(a, to); }
  HWY_INLINE void operator()(Floats a, Floats b, Floats c, float* to) const {
    hn::StoreInterleaved3(a, b, c, FloatTag(), to);
  }
};

class BytePixels {
 public:
  HWY_INLINE explicit BytePixels(bool is_signed)
      : lowest_(Splat(is_signed ? -128 : 0)),
        highest_(Splat(is_signed ? 127 : 255)) {}

  HWY_INLINE void operator()(Floats a, uint8_t* to) const {
    const hn::Rebind<uint8_t, FloatTag> bytes;
    const auto words = hn::BitCast(hn::ScalableTag<uint32_t>(), Rounded(a));
    hn::StoreU(hn::TruncateTo(bytes, words), bytes, to);
  }

  HWY_INLINE void operator()(Floats a, Floats b, Floats c, uint8_t* to) const {
#if HWY_TARGET == HWY_SCALAR
    (*this)(a, to);
    (*this)(b, to + 1);
    (*this)(c, to + 2);
#else
    const auto placed = [&](Floats v, uint32_t x, uint32_t y, uint32_t z) {
      return hn::TableLookupBytesOr0(Rounded(v),
                                     EachBlock(x, y, z, kZeroBytes));
    };
    const Ints blocks = placed(a, 0x04808000, 0x80088080, 0x80800C80) |
                        placed(b, 0x80800080, 0x08808004, 0x800C8080) |
                        placed(c, 0x80008080, 0x80800480, 0x0C808008);
    StoreTwelveOfEachBlock(blocks, to);
#endif
  }

 private:
  // Adding this float rounds, and leaves the integer in the lowest bits.
  HWY_INLINE Ints Rounded(Floats v) const {
    return hn::BitCast(
        IntTag(), AtMost(AtLeast(v, lowest_), highest_) + Splat(0x1.8p23F));
  }

#if HWY_TARGET != HWY_SCALAR
  static HWY_INLINE void StoreTwelveOfEachBlock(Ints blocks, uint8_t* to) {
    if constexpr (kLanes > 4) {
      static constexpr int32_t kWithoutGaps[] = {
          0, 1, 2, 4, 5, 6, 8 % kLanes, 9 % kLanes, 10, 12, 13, 14, 0, 0, 0, 0};
      blocks = hn::TableLookupLanes(
          blocks, hn::SetTableIndices(IntTag(), kWithoutGaps));
    }
    const hn::ScalableTag<uint8_t> whole;
    const hn::Half<hn::ScalableTag<uint8_t>> half;
    const hn::Half<hn::Half<hn::ScalableTag<uint8_t>>> quarter;
    const auto bytes = hn::BitCast(whole, blocks);
    hn::StoreU(hn::LowerHalf(half, bytes), half, to);
    hn::StoreU(hn::LowerHalf(quarter, hn::UpperHalf(half, bytes)), quarter,
               to + 2 * kLanes);
  }
#endif

  Floats lowest_;
  Floats highest_;
};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();

#endif  // WEEBILL_OPS_KERNELS_PICTURE_PIXEL_LANES_H_
