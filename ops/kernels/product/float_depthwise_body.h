#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DEPTHWISE_BODY_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DEPTHWISE_BODY_H_

// Depthwise convolution: by sweeps for the usual square filters, and for any
// other by tiles, which are several pixels of one line by one vector of
// channels.

#include <cstdint>

#include "ops/kernels/product/float_depthwise_sweep.h"
#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_vector.h"

namespace weebill::ops::float_depthwise {

// Enough sums to hide a multiplication's latency.
inline constexpr int kMostPixels = 8;

// The tiles at one place along the line: all lines and channels.
struct Strip {
  int64_t x;  // The first output pixel.
  // The taps that do not lie in the padding, which all its pixels share.
  int64_t first_tap;
  int64_t end_tap;
};

template <typename V, int kPixels>
[[gnu::noinline]] void ConvolveStrip(const FloatDepthwise& conv,
                                     const Strip& strip) {
  const Bounds bounds = BoundsOf<V>(conv.min, conv.max);
  const int64_t channels = conv.channels;
  const int64_t pixel_step = conv.stride * channels;
  const int64_t tap_step = conv.dilation * channels;
  const int64_t start = (strip.x * conv.stride - conv.pad) * channels;
  const int64_t last_vector = conv.end_channel - V::kLanes;
  for (int64_t y = 0; y < conv.lines; ++y) {
    const void* const* lines = conv.input_lines + y * conv.filter_height;
    float* output = conv.output + y * conv.output_stride + strip.x * channels;
    for (int64_t next = conv.first_channel; next < conv.end_channel;
         next += V::kLanes) {
      const int64_t channel = next < last_vector ? next : last_vector;
      const auto bias =
          conv.bias == nullptr ? V::Splat(0) : V::Load(conv.bias + channel);
      typename V::Vec sums[kPixels];
      WEEBILL_UNROLL
      for (int p = 0; p < kPixels; ++p) sums[p] = bias;
      for (int64_t row = 0; row < conv.filter_height; ++row) {
        if (lines[row] == conv.zeros) [[unlikely]]
          continue;
        const float* line = static_cast<const float*>(lines[row]) + channel;
        const float* weights =
            conv.weights + row * conv.filter_width * channels + channel;
        for (int64_t t = strip.first_tap; t < strip.end_tap; ++t) {
          const auto tap = V::Load(weights + t * channels);
          const float* source = line + (start + t * tap_step);
          WEEBILL_UNROLL
          for (int p = 0; p < kPixels; ++p) {
            sums[p] = MulAddFrom<V>(tap, source + p * pixel_step, sums[p]);
          }
        }
      }
      Clamp<V>(bounds, sums);
      float* target = output + channel;
      WEEBILL_UNROLL
      for (int p = 0; p < kPixels; ++p) {
        if (p > 0) target = Step<V>(target, channels);
        V::Store(sums[p], target);
      }
    }
  }
}

template <typename V>
void ConvolveAny(const FloatDepthwise& conv) {
  const int64_t reach = (conv.filter_width - 1) * conv.dilation;
  for (int64_t x = 0; x < conv.output_width;) {
    Strip strip = {x, 0, conv.filter_width};
    const int64_t start = x * conv.stride - conv.pad;
    const int64_t room = conv.input_width - start;
    const auto fits = [&](int pixels) {
      return start >= 0 && x + pixels <= conv.output_width &&
             (pixels - 1) * conv.stride + reach < room;
    };
    if (fits(kMostPixels)) {
      ConvolveStrip<V, kMostPixels>(conv, strip);
      x += kMostPixels;
    } else if (fits(3)) {
      ConvolveStrip<V, 3>(conv, strip);
      x += 3;
    } else {
      const int64_t round_up = conv.dilation - 1;
      if (start < 0) strip.first_tap = (round_up - start) / conv.dilation;
      if (reach >= room) strip.end_tap = (room + round_up) / conv.dilation;
      ConvolveStrip<V, 1>(conv, strip);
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

// `pixels` outputs from `x` on, as far apart as the filter's taps.
template <typename V, int kTaps, int kStride>
Span SpanOf(const FloatDepthwise& conv, int64_t x, int64_t pixels) {
  const int64_t gap = conv.dilation;
  int64_t first = x * kStride - conv.pad;
  int64_t past = first + ((pixels - 1) * kStride + kTaps) * gap;
  int64_t missing = 0;
  for (; first < 0; first += gap) ++missing;
  while (past - gap >= conv.input_width) past -= gap;
  const int64_t bytes = 4 * conv.channels;
  return {gap * bytes,   x * bytes,    (x + pixels * gap) * bytes,
          first * bytes, past * bytes, missing};
}

// Short sweeps share the loading of their weights.
template <typename V, int kTaps, int kStride, int kLines>
void SweepInBatches(const FloatDepthwise& conv, const Span& span,
                    int64_t pixels, const LineGroup* groups, int64_t count) {
  constexpr int64_t kLeastPixels = 42;
  const int64_t batch = (kLeastPixels + pixels - 1) / pixels;
  for (int64_t i = 0; i < count; i += batch) {
    SweepGroups<V, kTaps, kStride, kLines>(
        conv, span, groups + i,
        groups + (i + batch < count ? i + batch : count));
  }
}

// Returns false, having done nothing, unless the filter is of this kind and its
// middle column never falls in the padding.
template <typename V, int kTaps, int kStride, int kLines>
bool SweepAll(const FloatDepthwise& conv) {
  const int64_t gap = conv.dilation;
  const int64_t first_middle = kTaps / 2 * gap - conv.pad;
  if (conv.filter_width != kTaps || conv.filter_height != kTaps ||
      conv.stride != kStride || (kStride > 1 && gap > 1) || first_middle < 0 ||
      (conv.output_width - 1) * kStride + first_middle >= conv.input_width) {
    return false;
  }
  // A sweep uses part of each cache line, and the next should find the rest.
  const int64_t most_pixels = conv.channels <= 16 ? 128 : 64;
  using Groups = Grouping<V, kTaps, kStride, kLines>;
  for (int64_t y = 0; y < conv.lines; y += Groups::kMostLines) {
    const int64_t end = y + Groups::kMostLines;
    const Groups groups(conv, y, end < conv.lines ? end : conv.lines);
    for (int64_t phase = 0; phase < gap && phase < conv.output_width; ++phase) {
      int64_t left = (conv.output_width - phase + gap - 1) / gap;
      int64_t spans = (left + most_pixels - 1) / most_pixels;
      for (int64_t x = phase; spans > 0; --spans) {
        const int64_t pixels = left / spans;
        const Span span = SpanOf<V, kTaps, kStride>(conv, x, pixels);
        SweepInBatches<V, kTaps, kStride, kLines>(
            conv, span, pixels, groups.joined, groups.joined_count);
        SweepInBatches<V, kTaps, kStride, 1>(conv, span, pixels, groups.lone,
                                             groups.lone_count);
        x += pixels * gap;
        left -= pixels;
      }
    }
  }
  return true;
}

template <typename V>
void Convolve(const FloatDepthwise& conv) {
  if (SweepAll<V, 3, 1, 2>(conv) || SweepAll<V, 3, 2, 2>(conv) ||
      SweepAll<V, 5, 1, 1>(conv) || SweepAll<V, 5, 2, 2>(conv) ||
      SweepAll<V, 7, 1, 1>(conv)) {
    return;
  }
  ConvolveAny<V>(conv);
}

}  // namespace weebill::ops::float_depthwise

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DEPTHWISE_BODY_H_
