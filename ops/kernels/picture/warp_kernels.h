#ifndef WEEBILL_OPS_KERNELS_PICTURE_WARP_KERNELS_H_
#define WEEBILL_OPS_KERNELS_PICTURE_WARP_KERNELS_H_

// The steps that take a picture's bytes to a model's input. They work on one
// run of output pixels at a time, which stays in cache as floats.

#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {

// Counts of pixels are multiples of the group, and at most a run.
inline constexpr int kPixelGroup = 16;
inline constexpr int kPixelRun = 256;

// One channel of a run, in 0..255.
using ChannelRun = float[kPixelRun];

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

// Evenly spaced points. The middle of the picture's first pixel is (0, 0).
struct SampleLine {
  double x;
  double y;
  double step_x;
  double step_y;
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

struct WarpKernels {
  const char* name;
  Isa isa;
  // Bilinear, with the edges repeated, into one run for each channel. It may
  // decline, where its wide loads do not suit the plane or would leave it.
  bool (*sample)(const PixelPlane& plane, const SampleLine& line, int count,
                 ChannelRun* samples);
  // Adds `weight` times each byte to its sum. The count is any, but `sums` has
  // room for a multiple of the group.
  void (*add_row)(const uint8_t* row, int count, float weight, float* sums);
  void (*mix)(const ColorMix& mix, int count, ChannelRun* samples);
  // Stores 1 channel, or interleaves 3.
  void (*store)(const float* const* samples, const ChannelScale* scales,
                int channels, int count, PixelElement element, void* output);
};

std::span<const WarpKernels> WarpKernelTable();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_PICTURE_WARP_KERNELS_H_
