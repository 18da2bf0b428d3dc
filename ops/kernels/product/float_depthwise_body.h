#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DEPTHWISE_BODY_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DEPTHWISE_BODY_H_

// Depthwise convolution. A tile is several pixels of one line by one vector of
// channels. It holds a row of the filter in registers, and loads each input
// under that row once, for all the pixels that need it.
//
// Every form adds the taps in row-major order, and leaves out the padding.

#include <cstdint>

#include "ops/kernels/product/float_depthwise_sweep.h"
#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_vector.h"

namespace weebill::ops::float_depthwise {

// Enough sums to hide a multiplication's latency, and few enough that they fit
// in sixteen registers beside a row of seven taps.
inline constexpr int kMostPixels = 8;
// The bytes that a tile may touch on one line, over all channels of a block.
// The next line then finds most of its inputs still in the first cache.
inline constexpr int64_t kBlockBytes = 24 << 10;

// The tiles at one place along the line: all lines, and a block of channels.
struct Strip {
  int64_t x;  // The first output pixel.
  int64_t first_channel;
  int64_t end_channel;
  // For sliding tiles: the input columns that lie in the padding, at each end.
  int missing_before;
  int missing_after;
  // For other tiles: the taps that do not.
  int64_t first_tap;
  int64_t end_tap;
};

// For filters of `kTaps` columns whose middle never falls in the padding. With
// dilation, its pixels lie that far apart, and so still share their inputs.
template <typename V, int kTaps, int kStride, int kCount>
struct SlidingTile {
  static constexpr int kPixels = kCount;
  static constexpr int kHalf = kTaps / 2;
  static constexpr int kColumns = (kPixels - 1) * kStride + kTaps;

  SlidingTile(const FloatDepthwise& conv, const Strip& strip)
      : channels(conv.channels),
        output_step(conv.dilation * conv.channels),
        middle((strip.x * kStride + kHalf * conv.dilation - conv.pad) *
               conv.channels),
        missing_before(strip.missing_before),
        missing_after(strip.missing_after) {}

  [[gnu::always_inline]] void AddRow(const float* line, const float* weights,
                                     typename V::Vec (&sums)[kPixels]) const {
    typename V::Vec taps[kTaps];
    WEEBILL_UNROLL
    for (int t = 0; t < kTaps; ++t) taps[t] = V::Load(weights + t * channels);
    const float* source = line + middle;
    WEEBILL_UNROLL
    for (int column = 0; column < kColumns; ++column) {
      const int from_end = kColumns - 1 - column;
      if (column < kHalf && column < missing_before) continue;
      if (from_end < kHalf && from_end < missing_after) break;
      if (column > kHalf) source = Step<V>(source, output_step);
      const auto input = V::Load(
          column < kHalf ? source - (kHalf - column) * output_step : source);
      // In this order a sum's turns are furthest apart, for in-order cores.
      WEEBILL_UNROLL
      for (int p = kPixels - 1; p >= 0; --p) {
        const int t = column - p * kStride;
        if (t >= 0 && t < kTaps) sums[p] = V::MulAdd(taps[t], input, sums[p]);
      }
    }
  }

  int64_t channels;
  int64_t output_step;  // Also that from one input column to the next.
  int64_t middle;       // Where the first pixel's middle tap falls.
  int missing_before;
  int missing_after;
};

// For any filter. Its pixels are neighbours, and have the same taps.
template <typename V, int kCount>
struct GeneralTile {
  static constexpr int kPixels = kCount;

  GeneralTile(const FloatDepthwise& conv, const Strip& strip)
      : output_step(conv.channels),
        pixel_step(conv.stride * conv.channels),
        tap_step(conv.dilation * conv.channels),
        start((strip.x * conv.stride - conv.pad) * conv.channels),
        first_tap(strip.first_tap),
        end_tap(strip.end_tap) {}

  [[gnu::always_inline]] void AddRow(const float* line, const float* weights,
                                     typename V::Vec (&sums)[kPixels]) const {
    for (int64_t t = first_tap; t < end_tap; ++t) {
      const auto tap = V::Load(weights + t * output_step);
      const float* source = line + (start + t * tap_step);
      WEEBILL_UNROLL
      for (int p = 0; p < kPixels; ++p) {
        sums[p] = V::MulAdd(tap, V::Load(source + p * pixel_step), sums[p]);
      }
    }
  }

  int64_t output_step;
  int64_t pixel_step;
  int64_t tap_step;
  int64_t start;
  int64_t first_tap;
  int64_t end_tap;
};

template <typename V, typename Tile>
[[gnu::noinline]] void ConvolveStrip(const FloatDepthwise& conv,
                                     const Strip& strip) {
  constexpr int kPixels = Tile::kPixels;
  const Tile tile(conv, strip);
  const Bounds bounds = BoundsOf<V>(conv.min, conv.max);
  const int64_t height = conv.filter_height;
  const int64_t row_weights = conv.filter_width * conv.channels;
  const int64_t last_vector = strip.end_channel - V::kLanes;
  for (int64_t y = 0; y < conv.lines; ++y) {
    const void* const* lines = conv.input_lines + y * height;
    float* output =
        conv.output + y * conv.output_stride + strip.x * conv.channels;
    for (int64_t next = strip.first_channel; next < strip.end_channel;
         next += V::kLanes) {
      const int64_t channel = next < last_vector ? next : last_vector;
      const auto bias =
          conv.bias == nullptr ? V::Splat(0) : V::Load(conv.bias + channel);
      typename V::Vec sums[kPixels];
      WEEBILL_UNROLL
      for (int p = 0; p < kPixels; ++p) sums[p] = bias;
      const float* weights = conv.weights + channel;
      for (int64_t row = 0; row < height; ++row) {
        if (lines[row] == conv.zeros) [[unlikely]]
          continue;
        tile.AddRow(static_cast<const float*>(lines[row]) + channel,
                    weights + row * row_weights, sums);
      }
      Clamp<V>(bounds, sums);
      float* target = output + channel;
      WEEBILL_UNROLL
      for (int p = 0; p < kPixels; ++p) {
        if (p > 0) target = Step<V>(target, tile.output_step);
        V::Store(sums[p], target);
      }
    }
  }
}

template <typename V, int kTaps, int kStride, int kPixels = kMostPixels>
void SlideWithPixels(int64_t pixels, const FloatDepthwise& conv,
                     const Strip& strip) {
  if (pixels == kPixels) {
    ConvolveStrip<V, SlidingTile<V, kTaps, kStride, kPixels>>(conv, strip);
  } else if constexpr (kPixels > 1) {
    SlideWithPixels<V, kTaps, kStride, kPixels - 1>(pixels, conv, strip);
  }
}

// Covers the line with tiles of nearly equal length. Returns false, having done
// nothing, if they do not suit the convolution.
template <typename V, int kTaps, int kStride>
bool Slide(const FloatDepthwise& conv) {
  constexpr int kHalf = kTaps / 2;
  const int64_t gap = conv.dilation;
  const auto middle_of = [&](int64_t x) {
    return x * kStride + kHalf * gap - conv.pad;
  };
  if (conv.filter_width != kTaps || conv.stride != kStride ||
      (kStride > 1 && gap > 1) || middle_of(0) < 0 ||
      middle_of(conv.output_width - 1) >= conv.input_width) {
    return false;
  }
  constexpr int kBytesPerChannel =
      4 * (kTaps * ((kMostPixels - 1) * kStride + 2 * kTaps) + kMostPixels);
  constexpr int64_t kBlock = (kBlockBytes / kBytesPerChannel + 15) / 16 * 16;

  for (int64_t phase = 0; phase < gap && phase < conv.output_width; ++phase) {
    const int64_t count = (conv.output_width - phase + gap - 1) / gap;
    const int64_t tiles = (count + kMostPixels - 1) / kMostPixels;
    const int64_t shorter = count / tiles;
    const int64_t longer_tiles = count % tiles;
    for (int64_t i = 0, x = phase; i < tiles; ++i) {
      const int64_t pixels = shorter + (i < longer_tiles ? 1 : 0);
      Strip strip = {.x = x};
      const int64_t last = middle_of(x + (pixels - 1) * gap);
      for (int t = 1; t <= kHalf; ++t) {
        strip.missing_before += middle_of(x) - t * gap < 0;
        strip.missing_after += last + t * gap >= conv.input_width;
      }
      strip.end_channel = conv.first_channel;
      while (strip.end_channel < conv.end_channel) {
        strip.first_channel = strip.end_channel;
        const int64_t left = conv.end_channel - strip.first_channel;
        strip.end_channel += left < kBlock + 16 ? left : kBlock;
        SlideWithPixels<V, kTaps, kStride>(pixels, conv, strip);
      }
      x += pixels * gap;
    }
  }
  return true;
}

template <typename V>
void ConvolveAny(const FloatDepthwise& conv) {
  const int64_t reach = (conv.filter_width - 1) * conv.dilation;
  for (int64_t x = 0; x < conv.output_width;) {
    Strip strip = {.x = x,
                   .first_channel = conv.first_channel,
                   .end_channel = conv.end_channel,
                   .end_tap = conv.filter_width};
    const int64_t start = x * conv.stride - conv.pad;
    const int64_t room = conv.input_width - start;
    const auto fits = [&](int pixels) {
      return start >= 0 && x + pixels <= conv.output_width &&
             (pixels - 1) * conv.stride + reach < room;
    };
    if (fits(kMostPixels)) {
      ConvolveStrip<V, GeneralTile<V, kMostPixels>>(conv, strip);
      x += kMostPixels;
    } else if (fits(3)) {
      ConvolveStrip<V, GeneralTile<V, 3>>(conv, strip);
      x += 3;
    } else {
      const int64_t round_up = conv.dilation - 1;
      if (start < 0) strip.first_tap = (round_up - start) / conv.dilation;
      if (reach >= room) strip.end_tap = (room + round_up) / conv.dilation;
      ConvolveStrip<V, GeneralTile<V, 1>>(conv, strip);
      ++x;
    }
  }
}

// Sorts some lines into groups of `kLines` that share their inputs, and others
// that stand alone.
template <typename V, int kTaps, int kStride, int kLines>
struct Grouping {
  static constexpr int kMostLines = 24;

  Grouping(const FloatDepthwise& conv, int64_t first, int64_t end) {
    // Lines share inputs if they lie as far apart as the filter's rows do.
    const int64_t gap = conv.dilation < kMostLines ? conv.dilation : kMostLines;
    uint32_t taken = 0;
    for (int64_t y = first; y < end; ++y) {
      if ((taken >> (y - first) & 1) != 0) continue;
      bool shares = kLines > 1 && y + (kLines - 1) * gap < end;
      for (int line = 1; shares && line < kLines; ++line) {
        const auto* below = conv.input_lines + (y + line * gap) * kTaps;
        const auto* above = below - gap * kTaps + kStride;
        for (int i = 0; i < kTaps - kStride; ++i)
          shares &= above[i] == below[i];
        shares &= (taken >> (y + line * gap - first) & 1) == 0;
      }
      LineGroup& group = shares ? joined[joined_count++] : lone[lone_count++];
      for (int line = 0; line < (shares ? kLines : 1); ++line) {
        const int64_t at = y + line * gap;
        taken |= 1U << (at - first);
        group.outputs[line] = conv.output + at * conv.output_stride;
        for (int i = 0; i < kTaps; ++i) {
          group.inputs[line * kStride + i] =
              static_cast<const float*>(conv.input_lines[at * kTaps + i]);
        }
      }
    }
  }

  LineGroup joined[kMostLines / kLines];
  LineGroup lone[kMostLines];
  int joined_count = 0;
  int lone_count = 0;
};

// Returns false, having done nothing, if sweeps do not suit the convolution.
template <typename V, int kTaps, int kStride, int kLines>
bool SweepAll(const FloatDepthwise& conv) {
  const int64_t gap = conv.dilation;
  if (conv.filter_width != kTaps || conv.filter_height != kTaps ||
      conv.stride != kStride || (kStride > 1 && gap > 1) ||
      conv.pad > (kTaps - kStride) * gap ||
      (conv.output_width - 1) * kStride + kTaps / 2 * gap - conv.pad >=
          conv.input_width ||
      conv.pad > kTaps / 2 * gap) {
    return false;
  }
  const int64_t kPixels = Knob(0, 42) / kStride;
  const int64_t pixel_bytes = 4 * conv.channels;
  using Groups = Grouping<V, kTaps, kStride, kLines>;
  for (int64_t y = 0; y < conv.lines; y += Groups::kMostLines) {
    const int64_t end = y + Groups::kMostLines;
    const Groups groups(conv, y, end < conv.lines ? end : conv.lines);
    for (int64_t phase = 0; phase < gap && phase < conv.output_width; ++phase) {
      int64_t left = (conv.output_width - phase + gap - 1) / gap;
      int64_t x = phase;
      for (int64_t spans = (left + kPixels - 1) / kPixels; spans > 0; --spans) {
        const int64_t pixels = left / spans;
        int64_t first = x * kStride - conv.pad;
        int64_t past = first + ((pixels - 1) * kStride + kTaps) * gap;
        int64_t missing = 0;
        for (; first < 0; first += gap) ++missing;
        while (past - gap >= conv.input_width) past -= gap;
        const Span span = {gap * pixel_bytes,
                           x * pixel_bytes,
                           (x + pixels * gap) * pixel_bytes,
                           first * pixel_bytes,
                           past * pixel_bytes,
                           missing};
        // Short sweeps share the loading of their weights.
        const int64_t together = kPixels / pixels;
        for (int64_t i = 0; i < groups.joined_count; i += together) {
          const int64_t stop = i + together < groups.joined_count
                                   ? i + together
                                   : groups.joined_count;
          SweepGroups<V, kTaps, kStride, kLines>(conv, span, groups.joined + i,
                                                 groups.joined + stop);
        }
        for (int64_t i = 0; i < groups.lone_count; i += together) {
          const int64_t stop = i + together < groups.lone_count
                                   ? i + together
                                   : groups.lone_count;
          SweepGroups<V, kTaps, kStride, 1>(conv, span, groups.lone + i,
                                            groups.lone + stop);
        }
        x += pixels * gap;
        left -= pixels;
      }
    }
  }
  return true;
}

template <typename V>
void Convolve(const FloatDepthwise& conv) {
  if ((Knob(1, 2) == 2 && SweepAll<V, 3, 1, 2>(conv)) ||
      (Knob(2, 2) == 2 && SweepAll<V, 3, 2, 2>(conv)) ||
      (Knob(2, 2) == 3 && SweepAll<V, 3, 2, 3>(conv)) ||
      (Knob(3, 2) == 2 && SweepAll<V, 5, 1, 2>(conv)) ||
      (Knob(3, 2) == 1 && SweepAll<V, 5, 1, 1>(conv)) ||
      (Knob(4, 2) == 2 && SweepAll<V, 5, 2, 2>(conv)) ||
      (Knob(5, 1) == 1 && SweepAll<V, 7, 1, 1>(conv))) {
    return;
  }
  if (Slide<V, 3, 1>(conv) || Slide<V, 3, 2>(conv) || Slide<V, 5, 1>(conv) ||
      Slide<V, 5, 2>(conv) || Slide<V, 7, 1>(conv)) {
    return;
  }
  ConvolveAny<V>(conv);
}

}  // namespace weebill::ops::float_depthwise

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DEPTHWISE_BODY_H_
