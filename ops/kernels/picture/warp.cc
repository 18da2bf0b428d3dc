#include "ops/kernels/picture/warp.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "ops/kernels/simd_table.h"

namespace weebill::ops {

WEEBILL_DEFINE_SIMD_TABLE(WarpKernels, WarpKernelTable, kWarpKernels)

namespace {

// The part of `span` for which start + x * step lies from 0 to `size`.
PixelSpan InsidePicture(PixelSpan span, double start, double step, int size) {
  if (step == 0) return start >= 0 && start <= size ? span : PixelSpan();
  const double at_zero = -start / step;
  const double at_size = (size - start) / step;
  const auto within_span = [&](double x) {
    return static_cast<int>(std::clamp<double>(x, span.first, span.end));
  };
  return {within_span(std::ceil(std::min(at_zero, at_size))),
          within_span(std::floor(std::max(at_zero, at_size)) + 1)};
}

class Warper {
 public:
  Warper(const WarpKernels& kernels, const Warp& warp, void* output)
      : kernels_(kernels), warp_(warp), output_(static_cast<char*>(output)) {
    for (int c = 0; c < 3; ++c) {
      std::fill_n(padding_[c], kPixelRun, warp.output.padding[c]);
    }
  }

  void WriteRow(int y) {
    const WarpGeometry& geometry = warp_.geometry;
    const std::array<double, 6>& m = geometry.matrix;
    const double x0 = m[0] * 0.5 + m[1] * (y + 0.5) + m[2];
    const double y0 = m[3] * 0.5 + m[4] * (y + 0.5) + m[5];
    PixelSpan span;
    if (y >= geometry.rows.first && y < geometry.rows.end) {
      span = geometry.columns;
    }
    if (!geometry.repeat_edges) {
      span = InsidePicture(span, x0, m[0], warp_.source.planes[0].width);
      span = InsidePicture(span, y0, m[3], warp_.source.planes[0].height);
    }

    const std::array<int, 3>& order = warp_.source.order;
    const int64_t row = int64_t{y} * geometry.width;
    Pad(row, span.first);
    for (int x = span.first; x < span.end; x += kPixelRun) {
      const int count = std::min(kPixelRun, span.end - x);
      Sample({x0 - 0.5 + x * m[0], y0 - 0.5 + x * m[3], m[0], m[3]}, count);
      Store({samples_[order[0]], samples_[order[1]], samples_[order[2]]},
            row + x, count);
    }
    Pad(row + span.end, geometry.width - span.end);
  }

 private:
  using Channels = std::array<const float*, 3>;

  void Sample(const SampleLine& line, int count) {
    const WarpSource& source = warp_.source;
    const FilterRadius& radius = warp_.geometry.radius;
    const bool bilinear = radius.x == 1 && radius.y == 1;
    const int rounded = (count + kPixelGroup - 1) & -kPixelGroup;
    ChannelRun* samples = samples_;
    for (int p = 0; p < source.plane_count; ++p) {
      const PixelPlane& plane = source.planes[p];
      if (!bilinear || !kernels_.sample(plane, line, rounded, samples)) {
        AveragePixels(kernels_, plane, line, radius, count, samples);
      }
      samples += plane.channels;
    }
    if (source.mix) kernels_.mix(*source.mix, rounded, samples_);
  }

  void Pad(int64_t pixel, int count) const {
    for (int done = 0; done < count; done += kPixelRun) {
      Store({padding_[0], padding_[1], padding_[2]}, pixel + done,
            std::min(kPixelRun, count - done));
    }
  }

  void Store(Channels channels, int64_t pixel, int count) const {
    const WarpOutput& output = warp_.output;
    const int together = output.planar ? 1 : output.channels;
    const int64_t pixel_bytes =
        together * (output.element == PixelElement::kFloat32 ? 4 : 1);
    const int64_t area = int64_t{warp_.geometry.width} * warp_.geometry.height;
    const int whole = count & -kPixelGroup;
    for (int c = 0; c < output.channels; c += together) {
      char* to = output_ + (c * area + pixel) * pixel_bytes;
      kernels_.store(&channels[c], &output.scales[c], together, whole,
                     output.element, to);
      if (whole == count) continue;
      float last_group[3 * kPixelGroup];
      for (int k = c; k < c + together; ++k) channels[k] += whole;
      kernels_.store(&channels[c], &output.scales[c], together, kPixelGroup,
                     output.element, last_group);
      std::memcpy(to + whole * pixel_bytes, last_group,
                  (count - whole) * pixel_bytes);
    }
  }

  const WarpKernels& kernels_;
  const Warp& warp_;
  char* output_;
  alignas(64) ChannelRun samples_[3] = {};
  alignas(64) ChannelRun padding_[3];
};

}  // namespace

void RunWarp(const WarpKernels& kernels, const Warp& warp, void* output) {
  Warper warper(kernels, warp, output);
  for (int y = 0; y < warp.geometry.height; ++y) warper.WriteRow(y);
}

}  // namespace weebill::ops
