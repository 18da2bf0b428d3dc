#include "ops/kernels/picture/warp.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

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

struct Rectangle {
  PixelSpan columns;
  PixelSpan rows;
};

// Part of the output, whose width is a multiple of the group.
struct Tile {
  int left;
  int top;
  int width;
  int lines;
};

class Warper {
 public:
  Warper(const WarpKernels& kernels, const Warp& warp, void* output)
      : kernels_(kernels),
        source_(warp.source),
        geometry_(warp.geometry),
        format_(warp.output),
        output_(static_cast<char*>(output)) {}

  void Run() {
    const PixelSpan columns = geometry_.columns;
    const PixelSpan rows = geometry_.rows;
    Write({columns, rows}, true);
    const PixelSpan all = {0, geometry_.width};
    const Rectangle bars[] = {{all, {0, rows.first}},
                              {all, {rows.end, geometry_.height}},
                              {{0, columns.first}, rows},
                              {{columns.end, geometry_.width}, rows}};
    for (const Rectangle& bar : bars) WriteBar(bar);
  }

 private:
  // Writes the first row, and copies it to the others.
  void WriteBar(const Rectangle& bar) {
    const auto [left, right] = bar.columns;
    const auto [top, bottom] = bar.rows;
    if (left == right || top == bottom) return;
    Pad(0, kTileSide);
    Write({bar.columns, {top, top + 1}}, false);
    for (int c = 0; c < format_.channels; c += ChannelsTogether()) {
      for (int y = top + 1; y < bottom; ++y) {
        std::memcpy(Address(c, left, y), Address(c, left, top),
                    size_t{1} * (right - left) * PixelBytes());
      }
    }
  }

  // A tile follows the picture's rows, so it is tall if those run downwards.
  void Write(const Rectangle& area, bool has_picture) {
    const std::array<double, 6>& m = geometry_.matrix;
    const bool tall = has_picture && m[0] == 0;
    const int widest = tall ? kPixelGroup : kTileSide;
    const int tallest = kTilePixels / widest;
    const int width = area.columns.end - area.columns.first;
    const int step = std::clamp(width & -kPixelGroup, kPixelGroup, widest);
    const int across = (width + step - 1) / step;
    const int down = (area.rows.end - area.rows.first + tallest - 1) / tallest;
    for (int i = 0; i < across * down; ++i) {
      const int x = (tall ? i / down : i % across) * step;
      const int top =
          area.rows.first + (tall ? i % down : i / across) * tallest;
      // The last of a row overlaps the one before, to make whole groups.
      const int count =
          std::min(step, (width - x + kPixelGroup - 1) & -kPixelGroup);
      const Tile tile = {
          area.columns.first + std::max(std::min(x, width - count), 0), top,
          count, std::min(tallest, area.rows.end - top)};
      if (has_picture) Draw(tile);
      Store(tile, std::min(width, count));
    }
  }

  // In the picture's coordinates, the middle of an output pixel.
  SamplePoint Source(int x, int y) const {
    const std::array<double, 6>& m = geometry_.matrix;
    return {m[0] * (x + 0.5) + m[1] * (y + 0.5) + m[2],
            m[3] * (x + 0.5) + m[4] * (y + 0.5) + m[5]};
  }

  // Which of a line's pixels are not padding.
  PixelSpan Visible(const Tile& tile, int line) const {
    PixelSpan span = {0, tile.width};
    if (geometry_.repeat_edges) return span;
    const SamplePoint first = Source(tile.left, tile.top + line);
    const PixelPlane& plane = source_.planes[0];
    span = InsidePicture(span, first.x, geometry_.matrix[0], plane.width);
    return InsidePicture(span, first.y, geometry_.matrix[3], plane.height);
  }

  void Draw(const Tile& tile) {
    const auto whole = [&](int line) {
      const PixelSpan span = Visible(tile, line);
      return span.end - span.first == tile.width;
    };
    if (whole(0) && whole(tile.lines - 1)) return Sample(tile);
    bool sampled = false;
    int padded_to = 0;
    for (int line = 0; line < tile.lines; ++line) {
      const PixelSpan span = Visible(tile, line);
      if (span.first == span.end) continue;
      if (!std::exchange(sampled, true)) Sample(tile);
      Pad(padded_to, line * tile.width + span.first);
      padded_to = line * tile.width + span.end;
    }
    Pad(padded_to, tile.lines * tile.width);
  }

  void Sample(const Tile& tile) {
    const std::array<double, 6>& m = geometry_.matrix;
    const SamplePoint first = Source(tile.left, tile.top);
    const SampleGrid grid = {{first.x - 0.5, first.y - 0.5},
                             {m[0], m[3]},
                             {m[1], m[4]},
                             tile.width,
                             tile.lines};
    TileChannel* samples = samples_;
    for (int p = 0; p < source_.plane_count; ++p) {
      SamplePlane(source_.planes[p], grid, samples);
      samples += source_.planes[p].channels;
    }
    if (source_.mix) {
      kernels_.mix(*source_.mix, tile.width * tile.lines, samples_);
    }
  }

  // By the quickest means that will take it.
  void SamplePlane(const PixelPlane& plane, const SampleGrid& grid,
                   TileChannel* samples) const {
    const bool bilinear = !geometry_.average;
    const bool aligned = (grid.next_point.x == 0 && grid.next_line.y == 0) ||
                         (grid.next_point.y == 0 && grid.next_line.x == 0);
    if (bilinear && aligned && kernels_.sample(plane, grid, samples, 0)) return;
    SampleGrid line = grid;
    line.lines = 1;
    for (int at = 0; at < grid.lines * grid.width; at += grid.width) {
      if (!bilinear || !kernels_.sample(plane, line, samples, at)) {
        AveragePixels(kernels_, plane, line,
                      geometry_.average.value_or(FilterRadius()), samples, at);
      }
      line.first.x += grid.next_line.x;
      line.first.y += grid.next_line.y;
    }
  }

  // The samples of one of the output's channels.
  float* Channel(int c) { return samples_[source_.reversed ? 2 - c : c]; }

  void Pad(int first, int end) {
    for (int c = 0; c < format_.channels; ++c) {
      std::fill(Channel(c) + first, Channel(c) + end, format_.padding[c]);
    }
  }

  int ChannelsTogether() const { return format_.planar ? 1 : format_.channels; }

  int PixelBytes() const {
    return ChannelsTogether() *
           (format_.element == PixelElement::kFloat32 ? 4 : 1);
  }

  char* Address(int64_t plane, int x, int y) const {
    return output_ + ((plane * geometry_.height + y) * geometry_.width + x) *
                         PixelBytes();
  }

  // `width` is the tile's, or less than a group.
  void Store(const Tile& tile, int width) {
    const int together = ChannelsTogether();
    const int pixel_bytes = PixelBytes();
    TileStore store = {.channels = together,
                       .width = tile.width,
                       .lines = tile.lines,
                       .element = format_.element,
                       .line_bytes = int64_t{geometry_.width} * pixel_bytes};
    for (int c = 0; c < format_.channels; c += together) {
      for (int k = 0; k < together; ++k) {
        store.samples[k] = Channel(c + k);
        store.scales[k] = format_.scales[c + k];
      }
      store.output = Address(c, tile.left, tile.top);
      if (width == tile.width) {
        kernels_.store(store);
      } else {
        StoreNarrow(store, width * pixel_bytes);
      }
    }
  }

  void StoreNarrow(const TileStore& tile, int bytes) const {
    float group[3 * kPixelGroup];
    TileStore line = tile;
    line.lines = 1;
    line.output = reinterpret_cast<char*>(group);
    for (int y = 0; y < tile.lines; ++y) {
      kernels_.store(line);
      std::memcpy(tile.output + y * tile.line_bytes, group, bytes);
      for (int c = 0; c < tile.channels; ++c) line.samples[c] += kPixelGroup;
    }
  }

  const WarpKernels& kernels_;
  const WarpSource& source_;
  const WarpGeometry& geometry_;
  const WarpOutput& format_;
  char* output_;
  alignas(64) TileChannel samples_[3] = {};
};

}  // namespace

void RunWarp(const WarpKernels& kernels, const Warp& warp, void* output) {
  Warper(kernels, warp, output).Run();
}

}  // namespace weebill::ops
