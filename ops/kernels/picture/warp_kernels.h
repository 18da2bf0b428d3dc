#ifndef WEEBILL_OPS_KERNELS_PICTURE_WARP_KERNELS_H_
#define WEEBILL_OPS_KERNELS_PICTURE_WARP_KERNELS_H_

// The steps that take a picture's bytes to a model's input. They work on one
// tile of output pixels at a time, which stays in cache as floats.

#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// A tile's width is a multiple of the group.
inline constexpr int kPixelGroup = 16;
inline constexpr int kTileSide = 128;  // The longest.
inline constexpr int kTilePixels = 1024;

// One channel of a tile, line after line, in 0..255. The spare floats keep
// channels from lying 4 KB apart, where they would compete in the cache.
using TileChannel = float[kTilePixels + 80];

// Each pixel has `channels` bytes in a row. The last lies below 2^31.
struct PixelPlane {
  const uint8_t* data;
  int64_t bytes;  // All may be read, those between pixels too.
  int row_stride;
  int pixel_stride;
  int channels;
  // The picture's size. With a `shift` of 1, the plane has one pixel for each
  // square of four.
  int width;
  int height;
  int shift;
};

// The middle of the picture's first pixel is (0, 0).
struct SamplePoint {
  double x;
  double y;
};

// Lines of evenly spaced points.
struct SampleGrid {
  SamplePoint first;
  SamplePoint next_point;  // These two are steps.
  SamplePoint next_line;
  int width;
  int lines;
};

// new[c] = weights[c] . old + offsets[c], kept within 0..255.
struct ColorMix {
  float weights[3][3];
  float offsets[3];
};

// stored = sample * gain + offset. Bytes round to even, and saturate.
struct ChannelScale {
  float gain;
  float offset;
};

enum class PixelElement { kFloat32, kUint8, kInt8 };

// One channel of a tile, or three to interleave, and where they go.
struct TileStore {
  const float* samples[3];
  ChannelScale scales[3];
  int channels;
  int width;
  int lines;
  PixelElement element;
  char* output;
  int64_t line_bytes;
};

struct WarpKernels {
  const char* name;
  Isa isa;
  // Bilinear, to 1/16384 of a pixel and with the edges repeated. The grid runs
  // along the picture's axes, or has one line. The result starts at `at` in
  // each channel. It declines where its wide loads do not suit the plane, or
  // would leave it.
  bool (*sample)(const PixelPlane& plane, const SampleGrid& grid,
                 TileChannel* samples, int at);
  // Adds `weight` times each byte to its sum. The count is any, but `sums` has
  // room for a multiple of the group.
  void (*add_row)(const uint8_t* row, int count, float weight, float* sums);
  void (*mix)(const ColorMix& mix, int count, TileChannel* samples);
  void (*store)(const TileStore& tile);
};

std::span<const WarpKernels> WarpKernelTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_PICTURE_WARP_KERNELS_H_
