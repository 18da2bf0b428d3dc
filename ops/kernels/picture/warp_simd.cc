#include "ops/kernels/elementwise/vectors.h"
#include "ops/kernels/picture/warp_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

static_assert(kPixelGroup % kLanes == 0);

HWY_INLINE Floats Between(Floats low, Floats high, Floats weight) {
  return hn::MulAdd(high - low, weight, low);
}

HWY_INLINE Floats WithinByte(Floats v) {
  return AtMost(AtLeast(v, Splat(0)), Splat(255));
}

// One axis of a plane, and the points' progress along it.
struct Axis {
  Floats start;
  Floats step;
  Floats last;        // The picture's last pixel.
  Floats last_first;  // The plane's last pixel that has another after it.
  Ints stride;
};

HWY_INLINE Axis MakeAxis(double start, double step, int size, int shift,
                         int stride) {
  return {Splat(static_cast<float>(start)), Splat(static_cast<float>(step)),
          Splat(static_cast<float>(size - 1)),
          Splat(static_cast<float>(((size - 1) >> shift) - 1)),
          SplatInt(stride)};
}

// Gives the offset of the first of two neighbours, and the second's weight.
HWY_INLINE Ints Locate(const Axis& axis, Floats index, bool halved,
                       float* weights) {
  Floats at = hn::MulAdd(index, axis.step, axis.start);
  at = AtMost(AtLeast(at, Splat(0)), axis.last);
  if (halved) {
    // Two pixels share a sample, so only the way to the next pair is a blend.
    const Floats pair = hn::Floor(at * Splat(0.5F));
    at = AtLeast(at - pair - Splat(1), pair);
  }
  const Floats first = AtMost(hn::Floor(at), axis.last_first);
  Store(at - first, weights);
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  // Highway's conversion also handles overflow, which cannot happen here.
  return Ints{_mm256_cvttps_epi32(first.raw)} * axis.stride;
#else
  return hn::ConvertTo(IntTag(), first) * axis.stride;
#endif
}

// Where the upper left neighbour of each point lies, and the others' weights.
struct Taps {
  int32_t offsets[kPixelRun];
  float right[kPixelRun];
  float down[kPixelRun];
};

// Returns the largest offset.
int32_t FindTaps(const PixelPlane& plane, const SampleLine& line, int count,
                 Taps& taps) {
  const Axis x = MakeAxis(line.x, line.step_x, plane.width, plane.shift,
                          plane.pixel_stride);
  const Axis y = MakeAxis(line.y, line.step_y, plane.height, plane.shift,
                          plane.row_stride);
  const bool halved = plane.shift != 0;
  Floats index = hn::Iota(FloatTag(), 0);
  Ints largest = SplatInt(0);
  for (int i = 0; i < count; i += kLanes, index = index + Splat(kLanes)) {
    const Ints offsets = Locate(x, index, halved, taps.right + i) +
                         Locate(y, index, halved, taps.down + i);
    hn::StoreU(offsets, IntTag(), taps.offsets + i);
    largest = hn::Max(largest, offsets);
  }
  return hn::GetLane(hn::MaxOfLanes(IntTag(), largest));
}

// NEON has no gather, and that of x86 is slow. So one plain load takes a pixel
// with its neighbour to the right, and shuffles sort them into lanes.
constexpr int kPairBytes = 8;

// A lane has the channels of one pixel, as its lowest bytes.
struct Neighbours {
  Ints left;
  Ints right;
};

#if HWY_TARGET == HWY_SCALAR

class PairReader {
 public:
  explicit PairReader(const PixelPlane& plane)
      : right_shift_(8 * plane.pixel_stride) {}

  HWY_INLINE Neighbours Read(const uint8_t* row, const int32_t* offsets) const {
    uint64_t pair = 0;
    std::memcpy(&pair, row + *offsets, kPairBytes);
    return {SplatInt(static_cast<int32_t>(pair)),
            SplatInt(static_cast<int32_t>(pair >> right_shift_))};
  }

 private:
  int right_shift_;
};

template <int kChannel, int kChannels>
HWY_INLINE Floats ChannelOf(Ints pixels) {
  return ToFloats(hn::ShiftRight<8 * kChannel>(pixels) & SplatInt(0xFF));
}

#else

using ByteTag = hn::ScalableTag<uint8_t>;

// Each block of 16 bytes gets the first two of every four offsets.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> LoadPairs(Tag tag, const uint8_t* row,
                                  const int32_t* offsets) {
  constexpr int kBytes = hn::MaxLanes(Tag());
  if constexpr (kBytes == kPairBytes) {
    return hn::LoadU(tag, row + static_cast<uint32_t>(*offsets));
  } else {
    const hn::Half<Tag> half;
    constexpr int kUpper = kBytes == 16 ? 1 : kBytes / 8;
    return hn::Combine(tag, LoadPairs(half, row, offsets + kUpper),
                       LoadPairs(half, row, offsets));
  }
}

// In a shuffle, an index with its top bit set gives zero.
constexpr uint32_t kZeroBytes = 0x80808080;

HWY_INLINE Ints Repeat(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  alignas(16) const uint32_t block[] = {a, b, c, d};
  return hn::BitCast(IntTag(),
                     hn::LoadDup128(hn::ScalableTag<uint32_t>(), block));
}

class PairReader {
 public:
  HWY_INLINE explicit PairReader(const PixelPlane& plane) {
    constexpr uint32_t kEachByte = 0x01010101;
    const uint32_t left = 0x03020100 | kZeroBytes << 8 * plane.channels;
    const uint32_t right = left + kEachByte * plane.pixel_stride;
    order_ = Repeat(left, left + kEachByte * kPairBytes, right,
                    right + kEachByte * kPairBytes);
  }

  HWY_INLINE Neighbours Read(const uint8_t* row, const int32_t* offsets) const {
    const hn::ScalableTag<uint64_t> halves;
    const auto first = hn::BitCast(halves, Sorted(row, offsets));
    const auto second = hn::BitCast(halves, Sorted(row, offsets + 2));
    return {hn::BitCast(IntTag(), hn::InterleaveLower(halves, first, second)),
            hn::BitCast(IntTag(), hn::InterleaveUpper(halves, first, second))};
  }

 private:
  // Each block has two left pixels, and then their neighbours.
  HWY_INLINE Ints Sorted(const uint8_t* row, const int32_t* offsets) const {
    return hn::TableLookupBytesOr0(
        hn::BitCast(IntTag(), LoadPairs(ByteTag(), row, offsets)), order_);
  }

  Ints order_;
};

// The bytes above the channels are zero.
template <int kChannel, int kChannels>
HWY_INLINE Floats ChannelOf(Ints pixels) {
  if constexpr (kChannels == 1) {
    return ToFloats(pixels);
  } else if constexpr (kChannel == 0) {
    return ToFloats(pixels & SplatInt(0xFF));
  } else if constexpr (kChannel == kChannels - 1) {
    return ToFloats(hn::ShiftRight<8 * kChannel>(pixels));
  } else {
    constexpr uint32_t kFirst = kZeroBytes << 8 | kChannel;
    return ToFloats(hn::TableLookupBytesOr0(
        pixels, Repeat(kFirst, kFirst + 4, kFirst + 8, kFirst + 12)));
  }
}

#endif

template <int kChannel, int kChannels>
HWY_INLINE Floats Bilinear(const Neighbours& top, const Neighbours& bottom,
                           Floats right, Floats down) {
  return Between(Between(ChannelOf<kChannel, kChannels>(top.left),
                         ChannelOf<kChannel, kChannels>(top.right), right),
                 Between(ChannelOf<kChannel, kChannels>(bottom.left),
                         ChannelOf<kChannel, kChannels>(bottom.right), right),
                 down);
}

template <int kChannels>
void Blend(const PixelPlane& plane, const Taps& taps, int count,
           ChannelRun* samples) {
  const PairReader reader(plane);
  const uint8_t* top_row = plane.data;
  const uint8_t* bottom_row = top_row + plane.row_stride;
  for (int64_t i = 0; i < count; i += kLanes) {
    const Neighbours top = reader.Read(top_row, taps.offsets + i);
    const Neighbours bottom = reader.Read(bottom_row, taps.offsets + i);
    const Floats right = Load(taps.right + i);
    const Floats down = Load(taps.down + i);
    Store(Bilinear<0, kChannels>(top, bottom, right, down), samples[0] + i);
    if constexpr (kChannels > 1) {
      Store(Bilinear<1, kChannels>(top, bottom, right, down), samples[1] + i);
    }
    if constexpr (kChannels > 2) {
      Store(Bilinear<2, kChannels>(top, bottom, right, down), samples[2] + i);
    }
  }
}

bool Sample(const PixelPlane& plane, const SampleLine& line, int count,
            ChannelRun* samples) {
  const int one_sample = 1 << plane.shift;
  if (plane.width <= one_sample || plane.height <= one_sample ||
      plane.pixel_stride > kPairBytes - plane.channels) {
    return false;
  }
  Taps taps;
  const int64_t largest = FindTaps(plane, line, count, taps);
  if (largest + plane.row_stride + kPairBytes > plane.bytes) return false;
  const auto blend = plane.channels == 1   ? Blend<1>
                     : plane.channels == 2 ? Blend<2>
                                           : Blend<3>;
  blend(plane, taps, count, samples);
  return true;
}

void AddRow(const uint8_t* row, int count, float weight, float* sums) {
  for (int64_t i = 0; i < count; i += kLanes) {
    Store(
        hn::MulAdd(LoadUpTo(row + i, count - i), Splat(weight), Load(sums + i)),
        sums + i);
  }
}

void Mix(const ColorMix& given, int count, ChannelRun* samples) {
  const ColorMix mix = given;  // A copy, which the stores cannot change.
  for (int64_t i = 0; i < count; i += kLanes) {
    const Floats old[] = {Load(samples[0] + i), Load(samples[1] + i),
                          Load(samples[2] + i)};
    WEEBILL_UNROLL
    for (int c = 0; c < 3; ++c) {
      Floats sum = Splat(mix.offsets[c]);
      WEEBILL_UNROLL
      for (int k = 0; k < 3; ++k) {
        sum = hn::MulAdd(old[k], Splat(mix.weights[c][k]), sum);
      }
      Store(WithinByte(sum), samples[c] + i);
    }
  }
}

// Reads one channel of a run as it is to be stored.
class ScaledChannel {
 public:
  HWY_INLINE ScaledChannel(const float* samples, const ChannelScale& scale,
                           PixelElement element)
      : samples_(samples),
        gain_(Splat(scale.gain)),
        offset_(Splat(scale.offset)),
        is_signed_(element == PixelElement::kInt8) {}

  HWY_INLINE Floats At(int64_t i, FloatTag /*tag*/) const {
    return hn::MulAdd(Load(samples_ + i), gain_, offset_);
  }

  template <typename Tag>
  HWY_INLINE hn::Vec<Tag> At(int64_t i, Tag tag) const {
    const Floats lowest = Splat(is_signed_ ? -128 : 0);
    const Floats value =
        AtMost(AtLeast(At(i, FloatTag()), lowest), lowest + Splat(255));
    // Adding this float rounds, and leaves the integer in the lowest bits.
    const Floats rounded = value + Splat(0x1.8p23F);
    return hn::TruncateTo(tag,
                          hn::BitCast(hn::ScalableTag<uint32_t>(), rounded));
  }

 private:
  const float* samples_;
  Floats gain_;
  Floats offset_;
  bool is_signed_;
};

template <typename T>
HWY_INLINE void StoreAs(const float* const* samples, const ChannelScale* scales,
                        int channels, int count, PixelElement element, T* out) {
  const hn::Rebind<T, FloatTag> tag;
  const ScaledChannel first(samples[0], scales[0], element);
  if (channels == 1) {
    for (int64_t i = 0; i < count; i += kLanes) {
      hn::StoreU(first.At(i, tag), tag, out + i);
    }
    return;
  }
  const ScaledChannel second(samples[1], scales[1], element);
  const ScaledChannel third(samples[2], scales[2], element);
  for (int64_t i = 0; i < count; i += kLanes) {
    hn::StoreInterleaved3(first.At(i, tag), second.At(i, tag), third.At(i, tag),
                          tag, out + 3 * i);
  }
}

void StoreRun(const float* const* samples, const ChannelScale* scales,
              int channels, int count, PixelElement element, void* output) {
  if (element == PixelElement::kFloat32) {
    StoreAs(samples, scales, channels, count, element,
            static_cast<float*>(output));
  } else {
    StoreAs(samples, scales, channels, count, element,
            static_cast<uint8_t*>(output));
  }
}

}  // namespace

extern constinit const WarpKernels kWarpKernels = {kIsaName, kIsa, Sample,
                                                   AddRow,   Mix,  StoreRun};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
