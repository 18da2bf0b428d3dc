#include "ops/kernels/elementwise/vectors.h"
#include "ops/kernels/picture/pixel_lanes.h"
#include "ops/kernels/picture/warp_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

static_assert(kPixelGroup % kLanes == 0);

// One axis of a plane, and a line's progress along it.
class Axis {
 public:
  HWY_INLINE Axis(double start, double step, int size, int shift, int stride)
      : start_(Splat(static_cast<float>(start * kOnePixel + 0.5))),
        step_(Splat(static_cast<float>(step * kOnePixel))),
        last_(Splat(static_cast<float>((size - 1) * kOnePixel))),
        last_first_(SplatInt(((size - 1) >> shift) - 1)),
        stride_(SplatInt(stride)),
        halved_(shift != 0) {}

  // Gives the offset of the first of two neighbours, and the second's weight.
  HWY_INLINE Ints Locate(Floats index, Ints& weight) const {
    const Floats exact = hn::MulAdd(index, step_, start_);
    Ints at = hn::ConvertTo(IntTag(), AtMost(AtLeast(exact, Splat(0)), last_));
    if (halved_) {
      // Two pixels share a sample, so only the way to the next pair blends.
      const Ints pair =
          hn::ShiftLeft<kFractionBits>(hn::ShiftRight<kFractionBits + 1>(at));
      at = hn::Max(at - pair - SplatInt(kOnePixel), pair);
    }
    const Ints first = hn::Min(hn::ShiftRight<kFractionBits>(at), last_first_);
    weight = at - hn::ShiftLeft<kFractionBits>(first);
    return first * stride_;
  }

 private:
  Floats start_;
  Floats step_;
  Floats last_;      // The picture's last pixel.
  Ints last_first_;  // The plane's last pixel that has another after it.
  Ints stride_;
  bool halved_;
};

struct Taps {
  // Of each point's upper left neighbour.
  int32_t offsets[kTileSide];
  // The weights of the left and the right neighbours, in 16 bits each.
  int32_t sideways[kTileSide];
  // The share of those that goes to the lower ones, twice, with 15 bits.
  int32_t down[kTileSide];
};

// Returns the largest offset.
HWY_NOINLINE int32_t FindTaps(const PixelPlane& plane, SamplePoint first,
                              SamplePoint step, int count, Taps& taps) {
  const Axis x(first.x, step.x, plane.width, plane.shift, plane.pixel_stride);
  const Axis y(first.y, step.y, plane.height, plane.shift, plane.row_stride);
  static constexpr float kIndices[kPixelGroup] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                  8, 9, 10, 11, 12, 13, 14, 15};
  Floats index = Load(kIndices);
  Ints largest = SplatInt(0);
  for (int64_t i = 0; i < count; i += kLanes, index = index + Splat(kLanes)) {
    Ints right = SplatInt(0);
    Ints down = SplatInt(0);
    const Ints offsets = x.Locate(index, right) + y.Locate(index, down);
    largest = hn::Max(largest, offsets);
    hn::StoreU(offsets, IntTag(), taps.offsets + i);
    hn::StoreU(hn::ShiftLeft<16>(right) | (SplatInt(kOnePixel) - right),
               IntTag(), taps.sideways + i);
    down = hn::Min(down + down, SplatInt(INT16_MAX));
    hn::StoreU(hn::ShiftLeft<16>(down) | down, IntTag(), taps.down + i);
  }
  return hn::GetLane(hn::MaxOfLanes(IntTag(), largest));
}

void Subtract(int32_t* values, int count, int32_t amount) {
  for (int64_t i = 0; i < count; i += kLanes) {
    hn::StoreU(hn::LoadU(IntTag(), values + i) - SplatInt(amount), IntTag(),
               values + i);
  }
}

// Along a line of a grid only one coordinate changes, and from line
// to line only the other. So each point's taps are those of the first line,
// plus what its line adds to them.
struct GridTaps {
  Taps first_line;
  Taps added;
};

// Returns the largest offset.
int64_t FindGridTaps(const PixelPlane& plane, const SampleGrid& grid,
                     GridTaps& taps) {
  Taps& first = taps.first_line;
  Taps& added = taps.added;
  const int64_t largest =
      FindTaps(plane, grid.first, grid.next_point, grid.width, first);
  if (grid.lines == 1) {
    added.offsets[0] = added.sideways[0] = added.down[0] = 0;
    return largest;
  }
  FindTaps(plane, grid.first, grid.next_line, grid.lines, added);
  // Moved so that neither part of an offset is negative.
  const int32_t least =
      HWY_MIN(first.offsets[0], first.offsets[grid.width - 1]);
  Subtract(added.offsets, grid.lines, first.offsets[0] - least);
  Subtract(added.sideways, grid.lines, first.sideways[0]);
  Subtract(added.down, grid.lines, first.down[0]);
  Subtract(first.offsets, grid.width, least);
  return largest - least +
         HWY_MAX(added.offsets[0], added.offsets[grid.lines - 1]);
}

template <int kChannels, int kSharing>
void Blend(const PixelPlane& given, const GridTaps& taps, int width, int lines,
           TileChannel* samples, int at) {
  const PixelPlane plane = given;  // A copy, which the stores cannot change.
  for (int64_t i = 0; i < width; i += kLanes) {
    const PairReader<kChannels, kSharing> reader(taps.first_line.offsets + i,
                                                 plane.pixel_stride);
    const Ints first_sideways =
        hn::LoadU(IntTag(), taps.first_line.sideways + i);
    const Ints first_down = hn::LoadU(IntTag(), taps.first_line.down + i);
    for (int64_t line = 0, to = at + i; line < lines; ++line, to += width) {
      const uint8_t* row = plane.data + taps.added.offsets[line];
      const Pairs top = reader.Read(row);
      const Pairs bottom = reader.Read(row + plane.row_stride);
      const Ints sideways =
          first_sideways + SplatInt(taps.added.sideways[line]);
      const Ints lower =
          ShareOf(sideways, first_down + SplatInt(taps.added.down[line]));
      const Ints upper = sideways - lower;
      WEEBILL_UNROLL
      for (int c = 0; c < kChannels; ++c) {
        Store(Weigh(top.channels[c], upper, bottom.channels[c], lower),
              samples[c] + to);
      }
    }
  }
}

using BlendFunction = decltype(&Blend<1, 1>);

template <int kSharing>
BlendFunction BlendOf(int channels) {
  return channels == 1   ? Blend<1, kSharing>
         : channels == 2 ? Blend<2, kSharing>
                         : Blend<3, kSharing>;
}

// With as few loads as the offsets allow.
BlendFunction BlendSharingLoads(const PixelPlane& plane,
                                [[maybe_unused]] const int32_t* offsets,
                                [[maybe_unused]] int count) {
#if HWY_TARGET != HWY_SCALAR
  Ints of_two = SplatInt(0);
  Ints of_four = SplatInt(0);
  for (int64_t i = 0; i < count; i += kLanes) {
    const Ints own = hn::LoadU(IntTag(), offsets + i);
    of_two = hn::Max(of_two, own - LeastShared<2>(own));
    of_four = hn::Max(of_four, own - LeastShared<4>(own));
  }
  const Ints room = SplatInt(kBlockBytes - plane.pixel_stride - plane.channels);
  if (hn::AllFalse(IntTag(), of_four > room)) return BlendOf<4>(plane.channels);
  if (hn::AllFalse(IntTag(), of_two > room)) return BlendOf<2>(plane.channels);
#endif
  return BlendOf<1>(plane.channels);
}

#if HWY_TARGET != HWY_SCALAR
// Exactly half the size, as from 1280 to 640, needs no taps. It declines all
// else.
bool Halve(const PixelPlane& plane, const SampleGrid& grid,
           TileChannel* samples, int at) {
  if (plane.channels != 3 || plane.pixel_stride > 4 || grid.next_point.x != 2 ||
      grid.next_point.y != 0 || grid.next_line.y != 2) {
    return false;
  }
  const auto starts_squares = [](double first, int count, int size) {
    return first > 0 && first + 2 * count - 1 < size &&
           first - static_cast<int>(first) == 0.5;
  };
  if (!starts_squares(grid.first.x, grid.width, plane.width) ||
      !starts_squares(grid.first.y, grid.lines, plane.height)) {
    return false;
  }
  const int64_t stride = plane.pixel_stride;
  const int64_t row_stride = plane.row_stride;
  const int64_t width = grid.width;
  const int64_t first = static_cast<int>(grid.first.y) * row_stride +
                        static_cast<int>(grid.first.x) * stride;
  const int64_t last_top = first + (grid.lines - 1) * row_stride * 2;
  if (last_top + row_stride + 2 * width * stride + SquareReader::kSpareBytes >
      plane.bytes) {
    return false;
  }
  const SquareReader reader(plane.pixel_stride, plane.row_stride);
  const uint8_t* data = plane.data;
  for (int64_t top = first, to = at; top <= last_top; top += 2 * row_stride) {
    for (int64_t i = 0; i < width; i += kLanes, to += kLanes) {
      Floats means[3];
      reader.Read(data + top + 2 * i * stride, means);
      WEEBILL_UNROLL
      for (int c = 0; c < 3; ++c) Store(means[c], samples[c] + to);
    }
  }
  return true;
}
#endif

bool Sample(const PixelPlane& plane, const SampleGrid& grid,
            TileChannel* samples, int at) {
  const int one_sample = 1 << plane.shift;
  if (plane.width <= one_sample || plane.height <= one_sample ||
      plane.pixel_stride > kPairBytes - plane.channels) {
    return false;
  }
#if HWY_TARGET != HWY_SCALAR
  if (Halve(plane, grid, samples, at)) return true;
#endif
  GridTaps taps;
  const int64_t last_load_room =
      plane.bytes - plane.row_stride - FindGridTaps(plane, grid, taps);
  if (last_load_room < kPairBytes) return false;
  // Along a level line, offsets only rise or only fall.
  const BlendFunction blend =
      grid.next_point.y == 0 && last_load_room >= kBlockBytes
          ? BlendSharingLoads(plane, taps.first_line.offsets, grid.width)
          : BlendOf<1>(plane.channels);
  blend(plane, taps, grid.width, grid.lines, samples, at);
  return true;
}

void AddRow(const uint8_t* row, int count, float weight, float* sums) {
  for (int64_t i = 0; i < count; i += kLanes) {
    Store(
        hn::MulAdd(LoadUpTo(row + i, count - i), Splat(weight), Load(sums + i)),
        sums + i);
  }
}

void Mix(const ColorMix& given, int count, TileChannel* samples) {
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
      Store(AtMost(AtLeast(sum, Splat(0)), Splat(255)), samples[c] + i);
    }
  }
}

template <typename T, int kChannels, typename Write>
HWY_INLINE void StoreLines(const TileStore& given, const Write& write) {
  const TileStore tile = given;  // A copy, which the stores cannot change.
  int64_t from = 0;
  for (int line = 0; line < tile.lines; ++line) {
    T* to = reinterpret_cast<T*>(tile.output + line * tile.line_bytes);
    for (const int64_t end = from + tile.width; from < end;
         from += kLanes, to += kChannels * kLanes) {
      const auto scaled = [&](int c) {
        return hn::MulAdd(Load(tile.samples[c] + from),
                          Splat(tile.scales[c].gain),
                          Splat(tile.scales[c].offset));
      };
      if constexpr (kChannels == 1) {
        write(scaled(0), to);
      } else {
        write(scaled(0), scaled(1), scaled(2), to);
      }
    }
  }
}

void StoreTile(const TileStore& tile) {
  if (tile.element == PixelElement::kFloat32) {
    return tile.channels == 1 ? StoreLines<float, 1>(tile, FloatPixels())
                              : StoreLines<float, 3>(tile, FloatPixels());
  }
  const BytePixels bytes(tile.element == PixelElement::kInt8);
  return tile.channels == 1 ? StoreLines<uint8_t, 1>(tile, bytes)
                            : StoreLines<uint8_t, 3>(tile, bytes);
}

}  // namespace

extern constinit const WarpKernels kWarpKernels = {kIsaName, kIsa, Sample,
                                                   AddRow,   Mix,  StoreTile};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
